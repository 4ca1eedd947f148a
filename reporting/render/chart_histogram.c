/* A histogram, with bins that begin and end at round numbers. */
#include <float.h>

#include "reporting/render/chart.h"
#include "reporting/render/markup.h"
#include "reporting/render/wording.h"

enum { BINS_MIN = 8, BINS_DEFAULT_MAX = 60 };

/* Bin N holds what is at least (first + N) * width, and less than where the next begins. */
struct bins {
    double width, first;
    size_t count;
    int64_t filled[CHART_BINS_MAX + 2], fullest;
};

/* 0.3 / 0.1 is a little less than 3, and 0.3 belongs to the bin that begins there. */
static double bin_of(double value, double width)
{
    double ratio = value / width;
    return floor(ratio + 4 * DBL_EPSILON * fabs(ratio));
}

static struct bins fill_bins(const struct chart *chart)
{
    const struct plot *plot = chart->plot;
    double wanted = plot->look->bins;
    if (plot->look->bins == UNDECLARED)
        wanted = CLAMP(2.5 * sqrt((double)plot->x->profile.numbers), BINS_MIN, BINS_DEFAULT_MAX);
    struct extent opened = extent_opened(chart->values);
    struct bins bins = {.width = round_step((opened.greatest - opened.least) / wanted)};
    if (chart->style->is_whole)
        bins.width = MAX(bins.width, 1);
    bins.first = bin_of(chart->values.least, bins.width);
    bins.count = (size_t)(bin_of(chart->values.greatest, bins.width) - bins.first) + 1;
    g_assert(bins.count <= G_N_ELEMENTS(bins.filled));
    for (size_t i = 0; i < plot->series[0].values->len; i++) {
        double value = plot_value(plot, 0, i);
        if (isfinite(value)) {
            int64_t count = ++bins.filled[(size_t)(bin_of(value, bins.width) - bins.first)];
            bins.fullest = MAX(bins.fullest, count);
        }
    }
    return bins;
}

static double edge(const struct bins *bins, size_t bin)
{
    return (bins->first + (double)bin) * bins->width;
}

static const char *bin_text(struct chart *chart, const struct bins *bins, size_t bin)
{
    return sc_arena_printf(
        &chart->arena, "From %s to under %s: %s",
        style_number(chart->style, digits_of(edge(bins, bin), DBL_DIG).text).text,
        style_number(chart->style, digits_of(edge(bins, bin + 1), DBL_DIG).text).text,
        count_in_words(bins->filled[bin], "row", &chart->arena));
}

void draw_histogram(struct chart *chart)
{
    static const struct style counts = {.digits.thousands = true, .is_whole = true};
    struct bins bins = fill_bins(chart);
    struct axis levels = axis_around((struct extent){0, (double)bins.fullest}, 5, &counts);
    double margin = MAX(BINS_MIN - (double)bins.count, 0) / 2 * bins.width;
    struct axis across =
        axis_within((struct extent){edge(&bins, 0) - margin, edge(&bins, bins.count) + margin}, 10,
                    chart->style);
    begin_upright(chart, &levels);
    double room = axis_percent(&across, edge(&bins, 1)) - axis_percent(&across, edge(&bins, 0));
    double gap = MIN(room / 8, 0.25);
    for (size_t bin = 0; bin < bins.count; bin++) {
        /* A lone value in a tail is what a reader looks for, so it must not vanish. */
        double height = MAX(axis_percent(&levels, (double)bins.filled[bin]), 0.6);
        if (bins.filled[bin] > 0)
            put(chart->page, "bar", edge(&bins, bin) < 0 ? "loss" : "s0",
                AT(axis_percent(&across, edge(&bins, bin)) + gap / 2), AT(100 - height),
                AT(room - gap), AT(height), bin_text(chart, &bins, bin));
    }
    put_ticks(chart, &across, 1);
    end_upright(chart);
    put_gaps(chart, chart->plot->table->row_count - chart->plot->x->profile.numbers,
             chart->plot->x);
}
