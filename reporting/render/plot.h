/* plot.h: what a chart shows, gathered from its table row by row. chart.h draws it. */
#pragma once

#include <math.h>

#include "reporting/render/document.h"

enum { PLOT_ROWS_MAX = 1000000 };

/* Leaves room for an axis to subtract and round outward. */
#define PLOT_VALUE_MAX 1e300

/* Beside numbers, a series holds NAN for a null, and this where it has no row for a position. */
#define PLOT_NO_ROW INFINITY

struct series {
    const char *name;
    const struct doc_column *column;
    GArray *values; /* a double for each position */
};

/* A position is a row, or with `by` a value of x. A histogram has one series and no positions. */
struct plot {
    const struct chart_look *look;
    const struct doc_table *table;
    const struct doc_column *x, *by;
    GArray *positions; /* x as a struct cell */
    struct series series[CHART_SERIES_MAX];
    size_t series_count;
    const char *fault; /* why it cannot be drawn, or NULL */

    GHashTable *position_of;
    struct sc_arena arena;
};

typedef struct plot plot_t;

/* Reads a table that has been surveyed. Borrows it and the look until plot_free(). */
struct plot *plot_gather(const struct document *document, const struct doc_table *table,
                         const struct chart_look *look, struct sc_error *error);
void plot_free(struct plot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plot_t, plot_free)

static inline double plot_value(const struct plot *plot, size_t series, size_t position)
{
    const GArray *values = plot->series[series].values;
    return position < values->len ? g_array_index(values, double, position) : PLOT_NO_ROW;
}

static inline struct cell plot_x(const struct plot *plot, size_t position)
{
    return g_array_index(plot->positions, struct cell, position);
}
