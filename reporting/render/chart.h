/* chart.h: a plot, drawn on a page as SVG. */
#pragma once

#include "reporting/render/axis.h"
#include "reporting/render/plot.h"

/* A figure with its caption; where there is nothing to draw, it says why. */
void put_chart(GString *page, const struct plot *plot);

/* ---- For the kinds of chart ---- */

/* About how many characters of an axis's labels fit across a page, and across a phone. */
enum { WIDE_CHARACTERS = 100, NARROW_CHARACTERS = 48 };

struct chart {
    GString *page;
    const struct plot *plot;
    const char *title;
    const struct style *style; /* of the values */
    struct extent values;      /* not empty */
    struct sc_arena arena;
};

void draw_bars(struct chart *chart);
void draw_histogram(struct chart *chart);
void draw_lines(struct chart *chart);

/* Frames a chart whose values rise along `levels`. The end names what runs across it. */
void begin_upright(struct chart *chart, const struct axis *levels);
void end_upright(struct chart *chart);

/* Labels below the chart, leaving out those that would collide in `share` of its usual width. */
void put_ticks(struct chart *chart, const struct axis *axis, double share);

/* An axis on which position N lies at N, with half a step of room at each end. */
struct axis axis_of_positions(struct chart *chart);

/* Of a position, of a value there, and of both, for a pointer that rests on it. */
const char *position_text(struct chart *chart, size_t position);
const char *value_text(struct chart *chart, size_t series, size_t position);
const char *point_text(struct chart *chart, size_t series, size_t position);

/* Notes the rows that were not drawn, if any, for want of a value in that column. */
void put_gaps(struct chart *chart, int64_t rows, const struct doc_column *column);
