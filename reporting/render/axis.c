#include "reporting/render/axis.h"

#include <glib.h>
#include <math.h>

#include "proto/months.h"
#include "reporting/render/wording.h"

enum { DATE_STEPS_MAX = 9, TICK_FIGURES = 13 };

/* Takes up what a division of doubles can be off by. */
static const double slack = 1e-6;

struct extent extent_empty(void)
{
    return (struct extent){INFINITY, -INFINITY};
}

void extent_add(struct extent *extent, double value)
{
    if (isfinite(value))
        *extent = (struct extent){MIN(extent->least, value), MAX(extent->greatest, value)};
}

struct extent extent_opened(struct extent extent)
{
    double size = MAX(fabs(extent.least), fabs(extent.greatest));
    if (size < 1e-100)
        return (struct extent){extent.least < 0 ? -1 : 0, 1};
    if (extent.greatest - extent.least > size * 1e-7)
        return extent;
    return (struct extent){extent.least - size / 10, extent.greatest + size / 10};
}

double round_step(double rough)
{
    double power = pow(10, floor(log10(rough))), share = rough / power - slack;
    return power * (share <= 1 ? 1 : share <= 2 ? 2 : share <= 5 ? 5 : 10);
}

/* Thousands and more are shortened, where the column has no scale of its own. */
static struct digits tick_label(const struct axis *axis, double value, double step,
                                const struct style *style)
{
    static const char *const suffixes[] = {"", "k", "m", "bn", "tn"};
    struct digits_style digits = style->digits;
    const char *suffix = style->notation == NOTATION_PERCENT ? "%" : "";
    double size = MAX(fabs(axis->low), fabs(axis->high));
    if (style->notation == NOTATION_NUMBER && style->scale == SCALE_UNITS && size >= 1e4) {
        int group = MIN((int)log10(size), (int)log10(step) + 2) / 3;
        group = CLAMP(group, 0, (int)G_N_ELEMENTS(suffixes) - 1);
        digits.shift = -3 * group;
        suffix = value == 0 ? "" : suffixes[group];
    }
    digits.decimals = value == 0 ? 0 : MAX(-(int)floor(log10(step) + slack) - digits.shift, 0);
    struct digits label = digits_of(value, TICK_FIGURES);
    if (digits.decimals > DECIMALS_MAX || size > 1e18)
        return label;
    label = digits_rounded(label.text, digits);
    g_strlcat(label.text, suffix, sizeof label.text);
    return label;
}

static struct axis ticked(double low, double high, double step, const struct style *style)
{
    struct axis axis = {.low = low, .high = high};
    int64_t last = (int64_t)floor(high / step + slack);
    for (int64_t i = (int64_t)ceil(low / step - slack); i <= last; i++) {
        g_assert(axis.tick_count < AXIS_TICKS_MAX);
        double value = (double)i * step;
        axis.ticks[axis.tick_count++] = (struct tick){value, tick_label(&axis, value, step, style)};
    }
    return axis;
}

/* Whole numbers have no ticks between them. */
static double step_for(struct extent extent, int steps, const struct style *style)
{
    double step = round_step((extent.greatest - extent.least) / steps);
    return style->is_whole ? MAX(step, 1) : step;
}

struct axis axis_around(struct extent extent, int steps, const struct style *style)
{
    extent = extent_opened(extent);
    double step = step_for(extent, steps, style);
    return ticked(floor(extent.least / step + slack) * step,
                  ceil(extent.greatest / step - slack) * step, step, style);
}

struct axis axis_within(struct extent extent, int steps, const struct style *style)
{
    extent = extent_opened(extent);
    return ticked(extent.least, extent.greatest, step_for(extent, steps, style), style);
}

/* ---- Dates ---- */

struct period {
    unsigned days, months; /* one of them */
};

static struct period period_for(double days)
{
    static const struct period periods[] = {{1, 0}, {2, 0}, {7, 0}, {14, 0},
                                            {0, 1}, {0, 2}, {0, 3}, {0, 6}};
    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++) {
        if (days <= DATE_STEPS_MAX * (periods[i].days + 30.5 * periods[i].months))
            return periods[i];
    }
    return (struct period){0, 12 * (unsigned)round_step(MAX(days / 365 / DATE_STEPS_MAX, 1))};
}

/* Day 1 was a Monday, so weeks begin on Mondays. */
static bool begins(struct period period, const GDate *date)
{
    if (period.days > 0)
        return (g_date_get_julian(date) - 1) % period.days == 0;
    return g_date_get_day(date) == 1 &&
           (12U * g_date_get_year(date) + g_date_get_month(date) - 1) % period.months == 0;
}

static struct digits date_label(struct period period, const GDate *date)
{
    struct digits label;
    const char *month = sc_month_name((int)g_date_get_month(date));
    if (period.days > 0)
        g_snprintf(label.text, sizeof label.text, "%d %.3s", g_date_get_day(date), month);
    else if (period.months < 12)
        g_snprintf(label.text, sizeof label.text, "%.3s %d", month, g_date_get_year(date));
    else
        g_snprintf(label.text, sizeof label.text, "%d", g_date_get_year(date));
    return label;
}

struct axis axis_of_days(struct extent extent)
{
    double room = extent.least == extent.greatest ? 1 : 0;
    struct axis axis = {.low = extent.least - room, .high = extent.greatest + room};
    struct period period = period_for(extent.greatest - extent.least);
    GDate date;
    g_date_clear(&date, 1);
    for (uint32_t day = (uint32_t)extent.least; day <= extent.greatest; day++) {
        g_date_set_julian(&date, day);
        if (begins(period, &date))
            axis.ticks[axis.tick_count++] = (struct tick){day, date_label(period, &date)};
    }
    return axis;
}

double axis_percent(const struct axis *axis, double value)
{
    return 100 * ((value - axis->low) / (axis->high - axis->low));
}

int axis_label_width(const struct axis *axis)
{
    long width = 1;
    for (size_t i = 0; i < axis->tick_count; i++) {
        long length = g_utf8_strlen(axis->ticks[i].label.text, -1);
        width = MAX(width, length);
    }
    return (int)width;
}
