/* axis.h: a chart's scale, with ticks at round numbers or dates. */
#pragma once

#include "reporting/render/style.h"

enum { AXIS_TICKS_MAX = 64 };

struct tick {
    double value;
    struct digits label;
};

struct axis {
    double low, high; /* low < high */
    struct tick ticks[AXIS_TICKS_MAX];
    size_t tick_count;
};

/* The least and the greatest of some finite values. Empty while least > greatest. */
struct extent {
    double least, greatest;
};
struct extent extent_empty(void);
void extent_add(struct extent *extent, double value); /* ignores what is not finite */

/* Itself, or with some room on both sides if it is a single value, or nearly. */
struct extent extent_opened(struct extent extent);

/* The least of 1, 2 and 5 times a power of ten that is at least `rough`. */
double round_step(double rough);

/* About that many steps. The first ends on ticks, and the second where the extent does. */
struct axis axis_around(struct extent extent, int steps, const struct style *style);
struct axis axis_within(struct extent extent, int steps, const struct style *style);

/* Of day_number()s. */
struct axis axis_of_days(struct extent extent);

/* From 0 at its low end to 100 at its high end. */
double axis_percent(const struct axis *axis, double value);

/* In characters. */
int axis_label_width(const struct axis *axis);
