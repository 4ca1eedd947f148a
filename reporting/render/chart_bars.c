/* Bars: upright where their labels allow it, and otherwise sideways. */
#include "reporting/render/chart.h"

#include "reporting/render/markup.h"
#include "reporting/render/wording.h"

enum { UPRIGHT_BARS_MAX = 600, SIDEWAYS_BARS_MAX = 60, SIDEWAYS_NAMES_MAX = 30 };
enum { UPRIGHT_PERCENT_MAX = 12, STEPS = 7 };

/* Of a position's room, what its bars fill. */
static const double filled = 0.72;

/* A stretch of an axis, in percent. */
struct stretch {
    double from, length;
};

static struct stretch between(const struct axis *axis, double a, double b)
{
    double from = axis_percent(axis, MIN(a, b));
    return (struct stretch){from, axis_percent(axis, MAX(a, b)) - from};
}

/* Where a series' bar lies among `count` positions. */
static struct stretch lane(const struct chart *chart, size_t series, size_t rank, size_t count,
                           double widest)
{
    double room = 100.0 / (double)count, all = (double)chart->plot->series_count;
    double width = MIN(room * filled / all, widest);
    return (struct stretch){room * ((double)rank + 0.5) + width * ((double)series - all / 2),
                            width};
}

static void put_bar(struct chart *chart, const char *colour, struct stretch across,
                    struct stretch down, const char *text)
{
    put(chart->page, "bar", colour, AT(across.from), AT(down.from), AT(across.length),
        AT(down.length), text);
}

static struct stretch from_the_top(struct stretch rising)
{
    return (struct stretch){100 - rising.from - rising.length, rising.length};
}

static const char *colour_of(struct chart *chart, size_t series, double value)
{
    if (chart->plot->series_count == 1 && !chart->plot->by && value < 0)
        return "loss";
    return sc_arena_printf(&chart->arena, "s%zu", series);
}

/* ---- Upright ---- */

/* Dates and numbers can be read from a few of their labels; names need all of theirs. */
static bool fits_upright(struct chart *chart)
{
    const struct plot *plot = chart->plot;
    const struct profile *x = &plot->x->profile;
    if (plot->positions->len * plot->series_count > UPRIGHT_BARS_MAX)
        return false;
    bool is_quantity = profile_is_numbers(x) && !name_suggests_label(plot->x->name);
    struct axis names = axis_of_positions(chart);
    return is_quantity || profile_is_dates(x) ||
           (plot->positions->len * (size_t)(axis_label_width(&names) + 1) <= NARROW_CHARACTERS &&
            x->widest_text <= axis_label_width(&names));
}

static bool has_room_for_values(struct chart *chart)
{
    const struct plot *plot = chart->plot;
    size_t bars = plot->positions->len * plot->series_count;
    double room = WIDE_CHARACTERS * (plot->series_count > 1 ? filled : 1) / (double)bars;
    for (size_t i = 0; i < bars; i++) {
        if ((double)strlen(value_text(chart, i % plot->series_count, i / plot->series_count)) >
            room)
            return false;
    }
    return true;
}

static void draw_upright(struct chart *chart)
{
    const struct plot *plot = chart->plot;
    size_t count = plot->positions->len;
    bool with_values = has_room_for_values(chart);
    double room = with_values ? (chart->values.greatest - chart->values.least) / 14 : 0;
    if (chart->values.least < 0)
        chart->values.least -= room; /* or a value would meet the name below it */
    struct axis levels = axis_around(chart->values, STEPS, chart->style);
    begin_upright(chart, &levels);
    for (size_t i = 0; i < count * plot->series_count; i++) {
        size_t position = i / plot->series_count, series = i % plot->series_count;
        double value = plot_value(plot, series, position);
        struct stretch across = lane(chart, series, position, count, UPRIGHT_PERCENT_MAX);
        if (isfinite(value))
            put_bar(chart, colour_of(chart, series, value), across,
                    from_the_top(between(&levels, 0, value)), point_text(chart, series, position));
        if (with_values)
            put(chart->page, "bar-value", AT(across.from + across.length / 2),
                AT(100 - axis_percent(&levels, isfinite(value) ? value : 0)),
                value < 0 && levels.low < 0 ? "1.2" : "-.45", value_text(chart, series, position));
    }
    struct axis names = axis_of_positions(chart);
    put_ticks(chart, &names, 1);
    end_upright(chart);
}

/* ---- Sideways ---- */

struct ranked {
    size_t position;
    double size;
};

static int larger_first(const void *a, const void *b)
{
    const struct ranked *left = a, *right = b;
    return (left->size < right->size) - (left->size > right->size);
}

static int earlier_first(const void *a, const void *b)
{
    const struct ranked *left = a, *right = b;
    return (left->position > right->position) - (left->position < right->position);
}

/* The positions that there is room for: the largest, in the table's order. */
static GArray *choose_positions(const struct plot *plot)
{
    size_t most = MIN(SIDEWAYS_NAMES_MAX, SIDEWAYS_BARS_MAX / plot->series_count);
    GArray *chosen = g_array_new(false, false, sizeof(struct ranked));
    for (struct ranked next = {0}; next.position < plot->positions->len; next.position++) {
        next.size = -1;
        for (size_t series = 0; series < plot->series_count; series++) {
            double size = fabs(plot_value(plot, series, next.position));
            next.size = isfinite(size) ? MAX(next.size, size) : next.size;
        }
        g_array_append_val(chosen, next);
    }
    g_array_sort(chosen, larger_first);
    g_array_set_size(chosen, (unsigned)MIN(chosen->len, most));
    g_array_sort(chosen, earlier_first);
    return chosen;
}

static void put_sideways_bars(struct chart *chart, const struct ranked *chosen, size_t count)
{
    const struct plot *plot = chart->plot;
    struct axis axis = axis_around(chart->values, STEPS, chart->style);
    for (const struct tick *tick = axis.ticks; tick < axis.ticks + axis.tick_count; tick++)
        put(chart->page, "rule", tick->value == 0 ? "zero" : "",
            AT(axis_percent(&axis, tick->value)));
    put_ticks(chart, &axis, 0.45);
    for (size_t i = 0; i < count * plot->series_count; i++) {
        size_t rank = i / plot->series_count, series = i % plot->series_count;
        double value = plot_value(plot, series, chosen[rank].position);
        if (isfinite(value))
            put_bar(chart, colour_of(chart, series, value), between(&axis, 0, value),
                    lane(chart, series, rank, count, 100),
                    point_text(chart, series, chosen[rank].position));
    }
}

static void draw_sideways(struct chart *chart)
{
    const struct plot *plot = chart->plot;
    g_autoptr(GArray) array = choose_positions(plot);
    const struct ranked *chosen = &g_array_index(array, struct ranked, 0);
    put(chart->page, "sideways", AT((double)plot->series_count));
    for (size_t i = 0; i < array->len; i++)
        put(chart->page, "bar-name", position_text(chart, chosen[i].position));
    put(chart->page, "sideways-bars", chart->title);
    put_sideways_bars(chart, chosen, array->len);
    put(chart->page, "sideways-values");
    for (size_t i = 0; i < array->len; i++) {
        put(chart->page, "values");
        for (size_t series = 0; series < plot->series_count; series++)
            put(chart->page, "value", value_text(chart, series, chosen[i].position));
        put(chart->page, "values-end");
    }
    put(chart->page, "sideways-end");
    if (array->len < plot->positions->len)
        put(chart->page, "chart-cut", AT(array->len),
            count_in_words(plot->positions->len, plot->by ? "group" : "row", &chart->arena));
}

void draw_bars(struct chart *chart)
{
    struct extent *values = &chart->values;
    extent_add(values, 0);
    /* A bar too short to see earns no stretch of axis on its side of zero. */
    double unseen = (values->greatest - values->least) / 1000;
    *values = (struct extent){values->least < -unseen ? values->least : 0,
                              values->greatest > unseen ? values->greatest : 0};
    if (fits_upright(chart))
        draw_upright(chart);
    else
        draw_sideways(chart);
}
