/* Variance and its kin, by Chan's rule for merging the moments of two sets of points. Nothing is
 * ever subtracted from a sum of squares, so neither a large mean nor an outlier that has left a
 * window costs any digits. */
#include <assert.h>
#include <math.h>

#include "reporting/sql/aggregates.h"

struct point {
    double x, y;
};

struct moments {
    double count;
    struct point origin; /* one of the points */
    struct point mean;   /* as seen from there */
    double xx, yy, xy;   /* sums of products of the distances from the mean */
};

static struct moments moments_of(struct point point)
{
    return (struct moments){.count = 1, .origin = point};
}

static struct moments merge(struct moments a, struct moments b)
{
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    double dx = (b.origin.x - a.origin.x) + (b.mean.x - a.mean.x);
    double dy = (b.origin.y - a.origin.y) + (b.mean.y - a.mean.y);
    double share = b.count / (a.count + b.count), weight = a.count * share;
    return (struct moments){
        .count = a.count + b.count,
        .origin = a.origin,
        .mean = {a.mean.x + dx * share, a.mean.y + dy * share},
        .xx = a.xx + b.xx + dx * dx * weight,
        .yy = a.yy + b.yy + dy * dy * weight,
        .xy = a.xy + b.xy + dx * dy * weight,
    };
}

/* A queue made of two stacks. Points arrive on one; the other holds, for each of the older points,
 * the moments of all from it to the newest of those. */
struct window {
    struct point *arrived;
    size_t arrived_count;
    struct moments of_arrived;
    struct moments *leaving;
    size_t leaving_count;
};

static struct window *window_for(sqlite3_context *context, int count, sqlite3_value **values)
{
    for (int i = 0; i < count; i++) {
        if (!aggregate_takes(context, values[i], "compute with"))
            return NULL;
    }
    struct window *window = sqlite3_aggregate_context(context, sizeof *window);
    if (!window)
        sqlite3_result_error_nomem(context);
    return window;
}

static void add_point(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct window *window = window_for(context, count, values);
    struct point *room =
        window ? aggregate_grow(context, window->arrived, window->arrived_count, sizeof *room)
               : NULL;
    if (!room)
        return;
    struct point point = {sqlite3_value_double(values[0]), sqlite3_value_double(values[count - 1])};
    window->arrived = room;
    window->arrived[window->arrived_count++] = point;
    window->of_arrived = merge(window->of_arrived, moments_of(point));
}

static bool turn_over(sqlite3_context *context, struct window *window)
{
    struct moments *room =
        aggregate_grow(context, window->leaving, window->arrived_count, sizeof *room);
    if (!room)
        return false;
    window->leaving = room;
    window->of_arrived = (struct moments){0};
    for (struct moments later = {0}; window->arrived_count > 0;) {
        later = merge(later, moments_of(window->arrived[--window->arrived_count]));
        window->leaving[window->leaving_count++] = later;
    }
    return true;
}

static void remove_point(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct window *window = window_for(context, count, values);
    if (!window || (window->leaving_count == 0 && !turn_over(context, window)))
        return;
    assert(window->leaving_count > 0);
    window->leaving_count--;
}

static const struct measure {
    const char *name;
    int arguments;
    int lost_degrees; /* 1 for a sample, 0 for a population */
    enum { COVARIANCE, DEVIATION, CORRELATION } kind;
} measures[] = {
    {"var_samp", 1, 1, COVARIANCE},   {"var_pop", 1, 0, COVARIANCE},
    {"variance", 1, 1, COVARIANCE},   {"stddev_samp", 1, 1, DEVIATION},
    {"stddev_pop", 1, 0, DEVIATION},  {"stddev", 1, 1, DEVIATION},
    {"covar_samp", 2, 1, COVARIANCE}, {"covar_pop", 2, 0, COVARIANCE},
    {"corr", 2, 1, CORRELATION},
};

static void give_measure(sqlite3_context *context)
{
    const struct measure *measure = sqlite3_user_data(context);
    const struct window *window = sqlite3_aggregate_context(context, 0);
    if (!window)
        return;
    struct moments all = window->of_arrived;
    if (window->leaving_count > 0)
        all = merge(window->leaving[window->leaving_count - 1], all);
    if (all.count <= measure->lost_degrees)
        return;
    double covariance = all.xy / (all.count - measure->lost_degrees);
    if (!isfinite(all.xx) || !isfinite(all.yy))
        sqlite3_result_error(context, "the numbers are too large to square", -1);
    else if (measure->kind != CORRELATION)
        sqlite3_result_double(context, measure->kind == DEVIATION ? sqrt(covariance) : covariance);
    else if (all.xx > 0 && all.yy > 0)
        sqlite3_result_double(context,
                              CLAMP(all.xy / (double)sqrtl((long double)all.xx * all.yy), -1, 1));
}

static void finish_measure(sqlite3_context *context)
{
    give_measure(context);
    struct window *window = sqlite3_aggregate_context(context, 0);
    if (window) {
        sqlite3_free(window->arrived);
        sqlite3_free(window->leaving);
    }
}

bool moments_install(sqlite3 *db, struct sc_error *error)
{
    const struct aggregate aggregate = {add_point, remove_point, give_measure, finish_measure};
    for (const struct measure *each = measures; each < measures + G_N_ELEMENTS(measures); each++) {
        if (!aggregate_install(db, each->name, each->arguments, &aggregate, each, error))
            return false;
    }
    return true;
}
