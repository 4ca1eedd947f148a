#include "reporting/render/chart.h"

#include <float.h>

#include "reporting/render/markup.h"
#include "reporting/render/wording.h"

enum { TICK_CHARACTERS_MAX = 20 };

#define BLANK "(blank)"

const char *position_text(struct chart *chart, size_t position)
{
    struct cell x = plot_x(chart->plot, position);
    if (x.kind != SC_JSON_NUMBER)
        return *x.text ? x.text : BLANK;
    return sc_arena_copy(&chart->arena,
                         sc_span_of(style_number(&chart->plot->x->style, x.text).text));
}

const char *value_text(struct chart *chart, size_t series, size_t position)
{
    double value = plot_value(chart->plot, series, position);
    if (!isfinite(value))
        return "–";
    const struct style *style = &chart->plot->series[series].column->style;
    return sc_arena_copy(&chart->arena,
                         sc_span_of(style_number(style, digits_of(value, DBL_DIG).text).text));
}

const char *point_text(struct chart *chart, size_t series, size_t position)
{
    return sc_arena_printf(&chart->arena, "%s, %s: %s", position_text(chart, position),
                           chart->plot->series[series].name, value_text(chart, series, position));
}

void put_gaps(struct chart *chart, int64_t rows, const struct doc_column *column)
{
    if (rows > 0)
        put(chart->page, "chart-gaps", count_in_words(rows, "row", &chart->arena), column->label);
}

/* ---- Axes ---- */

void begin_upright(struct chart *chart, const struct axis *levels)
{
    put(chart->page, "upright", AT(axis_label_width(levels)), chart->title);
    for (const struct tick *tick = levels->ticks; tick < levels->ticks + levels->tick_count; tick++)
        put(chart->page, "level", tick->value == 0 ? "zero" : "",
            AT(100 - axis_percent(levels, tick->value)), tick->label.text);
}

void end_upright(struct chart *chart)
{
    const struct doc_column *x = chart->plot->x;
    put(chart->page, "upright-end", x->label, style_unit(x->look, &chart->arena));
}

/* Every how many of `count` labels fit in that many characters. */
static size_t stride_for(size_t count, int width, double characters)
{
    return (size_t)MAX(ceil((double)count * width / characters), 1);
}

void put_ticks(struct chart *chart, const struct axis *axis, double share)
{
    int width = axis_label_width(axis);
    size_t wide = stride_for(axis->tick_count, width + 2, WIDE_CHARACTERS * share);
    size_t narrow = wide * stride_for((axis->tick_count + wide - 1) / wide, width + 1,
                                      NARROW_CHARACTERS * share);
    size_t kept = 0; /* zero always is */
    for (size_t i = 0; i < axis->tick_count; i++)
        kept = axis->ticks[i].value == 0 ? i : kept;
    for (size_t i = kept % wide; i < axis->tick_count; i += wide)
        put(chart->page, "tick", i % narrow == kept % narrow ? "" : "minor",
            AT(axis_percent(axis, axis->ticks[i].value)), axis->ticks[i].label.text);
}

static struct digits shortened(const char *text)
{
    struct digits label;
    G_STATIC_ASSERT(sizeof label.text > 4 * TICK_CHARACTERS_MAX + sizeof "…");
    g_utf8_strncpy(label.text, text, TICK_CHARACTERS_MAX);
    if (strlen(label.text) < strlen(text))
        g_strlcat(label.text, "…", sizeof label.text);
    return label;
}

struct axis axis_of_positions(struct chart *chart)
{
    size_t count = chart->plot->positions->len;
    struct axis axis = {.low = -0.5, .high = (double)count - 0.5};
    for (size_t i = 0; i < count; i += stride_for(count, 1, AXIS_TICKS_MAX))
        axis.ticks[axis.tick_count++] =
            (struct tick){(double)i, shortened(position_text(chart, i))};
    return axis;
}

/* ---- The figure ---- */

/* "Currency" loses its capital within a title; "EUR" and "P&L" keep theirs. */
static const char *within_title(const char *label, struct sc_arena *arena)
{
    char *text = sc_arena_copy(arena, sc_span_of(label));
    size_t word = strcspn(text, " ");
    if (word > 1 && strspn(text + 1, G_CSET_a_2_z) == word - 1)
        *text = g_ascii_tolower(*text);
    return text;
}

static const char *title_of(const struct plot *plot, struct sc_arena *arena)
{
    if (plot->look->title)
        return plot->look->title;
    if (!plot->x || plot->series_count == 0)
        return plot->table->title;
    if (plot->look->type == CHART_HISTOGRAM)
        return sc_arena_printf(arena, "Distribution of %s", within_title(plot->x->label, arena));
    const char *names = plot->series[0].column->label;
    for (size_t i = 1; !plot->by && i < plot->series_count; i++)
        names = sc_arena_printf(arena, "%s%s%s", names, i + 1 < plot->series_count ? ", " : " and ",
                                within_title(plot->series[i].column->label, arena));
    return sc_arena_printf(arena, "%s by %s", names, within_title(plot->x->label, arena));
}

static void put_legend(const struct chart *chart)
{
    const struct plot *plot = chart->plot;
    put(chart->page, "legend");
    for (size_t i = 0; i < plot->series_count; i++)
        put(chart->page, "legend-item", AT((double)i),
            *plot->series[i].name ? plot->series[i].name : BLANK);
    put(chart->page, "legend-end");
}

/* Series share one axis. It has their style and unit if they agree, and otherwise bare values. */
static struct style shared_style(const struct plot *plot, const char **unit, struct sc_arena *arena)
{
    const struct doc_column *first = plot->series[0].column;
    struct style style = first->style;
    *unit = style_unit(first->look, arena);
    for (size_t i = 1; i < plot->series_count; i++) {
        const struct doc_column *other = plot->series[i].column;
        if (other->style.digits.shift != first->style.digits.shift ||
            g_strcmp0(other->look->unit, first->look->unit) != 0) {
            style = (struct style){.digits.thousands = true};
            *unit = "";
        }
        style.is_whole &= other->style.is_whole;
    }
    return style;
}

static void draw(struct chart *chart)
{
    static void (*const kinds[])(struct chart *) = {
        [CHART_BAR] = draw_bars, [CHART_LINE] = draw_lines, [CHART_HISTOGRAM] = draw_histogram};
    const struct plot *plot = chart->plot;
    for (size_t series = 0; series < plot->series_count; series++) {
        for (size_t i = 0; i < plot->series[series].values->len; i++)
            extent_add(&chart->values, plot_value(plot, series, i));
    }
    if (chart->values.least > chart->values.greatest) {
        put(chart->page, "chart-empty");
        return;
    }
    if (plot->series_count > 1 || plot->by)
        put_legend(chart);
    kinds[plot->look->type](chart);
}

void put_chart(GString *page, const struct plot *plot)
{
    struct chart chart = {.page = page, .plot = plot, .values = extent_empty()};
    chart.title = title_of(plot, &chart.arena);
    if (plot->fault) {
        put(page, "chart", chart.title, "");
        put(page, "chart-fault", plot->fault);
    } else {
        const char *unit;
        struct style style = shared_style(plot, &unit, &chart.arena);
        chart.style = &style;
        bool repeats = g_ascii_strcasecmp(chart.title, plot->table->title) == 0;
        put(page, "chart", repeats ? "" : chart.title,
            plot->look->type == CHART_HISTOGRAM ? "number of rows" : unit);
        draw(&chart);
    }
    put(page, "chart-end");
    sc_arena_release(&chart.arena);
}
