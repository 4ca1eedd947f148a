/* Lines: along a scale of numbers or dates, or else through the rows in their order. */
#include "reporting/render/chart.h"
#include "reporting/render/markup.h"
#include "reporting/render/wording.h"

/* A line with more points is drawn through the extremes of each of so many strips. */
enum { STRIPS = 500, DOTS_MAX = 40 };

struct stop {
    double x;
    size_t position;
};

struct point {
    double across, down; /* in percent */
    size_t position;
    bool begins; /* nothing leads to it: it is the first, or follows a null */
};

static int leftmost_first(const void *a, const void *b)
{
    const struct stop *left = a, *right = b;
    return (left->x > right->x) - (left->x < right->x);
}

/* The positions that have a place on the axis, from left to right. There is at least one. */
static GArray *lay_out(struct chart *chart, struct axis *across)
{
    const struct plot *plot = chart->plot;
    bool numbers = profile_is_numbers(&plot->x->profile),
         dates = profile_is_dates(&plot->x->profile);
    GArray *stops = g_array_new(false, false, sizeof(struct stop));
    struct extent extent = extent_empty();
    for (size_t i = 0; i < plot->positions->len; i++) {
        struct cell x = plot_x(plot, i);
        if ((numbers || dates) && x.kind == SC_JSON_NULL)
            continue;
        struct stop stop = {dates ? day_number(x.text) : (double)i, i};
        if (numbers)
            stop.x = CLAMP(g_ascii_strtod(x.text, NULL), -PLOT_VALUE_MAX, PLOT_VALUE_MAX);
        extent_add(&extent, stop.x);
        g_array_append_val(stops, stop);
    }
    g_array_sort(stops, leftmost_first);
    if (numbers)
        *across = axis_within(extent, 10, &plot->x->style);
    else
        *across = dates ? axis_of_days(extent) : axis_of_positions(chart);
    return stops;
}

static GArray *points_of(const struct chart *chart, size_t series, const GArray *stops,
                         const struct axis *across, const struct axis *levels)
{
    GArray *points = g_array_new(false, false, sizeof(struct point));
    bool begins = true;
    for (size_t i = 0; i < stops->len; i++) {
        struct stop stop = g_array_index(stops, struct stop, i);
        double value = plot_value(chart->plot, series, stop.position);
        if (isfinite(value)) {
            struct point point = {axis_percent(across, stop.x), 100 - axis_percent(levels, value),
                                  stop.position, begins};
            g_array_append_val(points, point);
        }
        begins = isnan(value) || (begins && value == PLOT_NO_ROW);
    }
    return points;
}

static int strip_of(const struct point *point)
{
    return (int)(point->across / 100 * STRIPS);
}

/* Keeps each strip's ends and extremes, so that no spike is lost, and the gaps between strips. */
static void thin(GArray *array)
{
    struct point *points = &g_array_index(array, struct point, 0);
    unsigned kept = 0;
    for (unsigned first = 0, end = 0; first < array->len; first = end) {
        unsigned top = first, bottom = first;
        for (; end < array->len && strip_of(&points[end]) == strip_of(&points[first]); end++) {
            top = points[end].down < points[top].down ? end : top;
            bottom = points[end].down > points[bottom].down ? end : bottom;
        }
        for (unsigned i = first; i < end; i++) {
            points[i].begins &= i == first;
            if (i == first || i == top || i == bottom || i + 1 == end)
                points[kept++] = points[i];
        }
    }
    g_array_set_size(array, kept);
}

static void put_line(struct chart *chart, size_t series, const GArray *array)
{
    const struct point *points = &g_array_index(array, struct point, 0);
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t i = 0; i < array->len; i++)
        g_string_append_printf(path, "%c%s %s", points[i].begins ? 'M' : 'L', AT(points[i].across),
                               AT(points[i].down));
    put(chart->page, "line", AT((double)series), path->str);
    for (size_t i = 0; i < array->len; i++) {
        bool is_alone = points[i].begins && (i + 1 == array->len || points[i + 1].begins);
        if (is_alone || array->len <= DOTS_MAX)
            put(chart->page, "dot", AT((double)series), AT(points[i].across), AT(points[i].down),
                point_text(chart, series, points[i].position));
    }
}

void draw_lines(struct chart *chart)
{
    const struct plot *plot = chart->plot;
    struct axis across, levels = axis_around(chart->values, 6, chart->style);
    g_autoptr(GArray) stops = lay_out(chart, &across);
    begin_upright(chart, &levels);
    put_ticks(chart, &across, 1);
    for (size_t series = 0; series < plot->series_count; series++) {
        g_autoptr(GArray) points = points_of(chart, series, stops, &across, &levels);
        if (points->len > 4 * STRIPS)
            thin(points);
        if (points->len > 0)
            put_line(chart, series, points);
    }
    end_upright(chart);
    if (stops->len < plot->positions->len)
        put_gaps(chart, plot->table->row_count - plot->x->profile.numbers - plot->x->profile.dates,
                 plot->x);
}
