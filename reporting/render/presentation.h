/* presentation.h: how a definition wants its results shown to people. doc/results.org has the
 * members. It changes no value: CSV and JSON do not heed it. */
#pragma once

#include "proto/reader.h"

enum {
    PAGE_ROWS_DEFAULT = 1000,
    PAGE_ROWS_MAX = 100000,
    DECIMALS_MAX = 12,
    TABLE_CHARTS_MAX = 12,
    CHART_SERIES_MAX = 8,
    CHART_BINS_MAX = 200,
    UNDECLARED = -1,
};

enum notation { NOTATION_NUMBER, NOTATION_PERCENT, NOTATION_PLAIN };
enum scale { SCALE_UNITS, SCALE_THOUSANDS, SCALE_MILLIONS, SCALE_BILLIONS }; /* powers of 1,000 */
enum chart_type { CHART_BAR, CHART_LINE, CHART_HISTOGRAM };
extern const struct sc_vocabulary scales, chart_types;

/* In each of these, text that was not declared is NULL. */

struct column_look {
    const char *name, *label, *unit;
    int notation, decimals, thousands; /* each may be UNDECLARED */
    enum scale scale;
    bool total;
};

struct chart_look {
    enum chart_type type;
    const char *title, *x, *by;
    const char *y[CHART_SERIES_MAX];
    size_t y_count;
    int bins; /* may be UNDECLARED */
};

struct table_look {
    const char *name, *title, *description;
    int64_t page_rows;
    bool as_figures;
    struct column_look *columns;
    struct chart_look *charts;
    size_t column_count, chart_count;
};

/* A zeroed one declares nothing. */
struct presentation {
    const char *title, *description;
    struct table_look *tables;
    size_t table_count;
};

/* Reads the member `presentation` of a definition. The reader's arena owns what it holds. */
struct presentation presentation_read(struct sc_reader *definition);

/* What is declared for that name, or else the defaults. As in SQL, letter case is no difference. */
const struct table_look *table_look_of(const struct presentation *presentation, const char *name);
const struct column_look *column_look_of(const struct table_look *table, const char *name);

/* Says what the presentation names and `tables`, as instances.get gives them, lack. The caller
 * frees the text, which is NULL if nothing is lacking. */
char *presentation_misfit(const struct presentation *presentation, struct sc_span tables);
