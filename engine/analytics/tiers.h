/* tiers.h: the three grains in which facts are kept, and the plan that reads the fewest rows. */
#pragma once

#include "engine/runtime/db.h"
#include "proto/stats.h"
#include "proto/times.h"

/* Facts, and so windows, lie between these, which are whole hours. */
#define TIME_FIRST INT64_C(0)
#define TIME_LAST (INT64_MAX / SC_DAY * SC_DAY - SC_DAY)

extern const int64_t tier_grain_ns[SC_TIER_COUNT];

static inline int64_t round_down(int64_t instant_ns, int64_t grain_ns)
{
    return instant_ns - instant_ns % grain_ns;
}

static inline int64_t round_up(int64_t instant_ns, int64_t grain_ns)
{
    return round_down(instant_ns + grain_ns - 1, grain_ns);
}

/* From when on each tier is complete. The rollups' horizons follow that of the runs, which only
 * retention moves, so no jump of the wall clock can empty them. */
struct horizons {
    int64_t from_ns[SC_TIER_COUNT];
};
struct horizons horizons_after(int64_t raw_from_ns);
struct horizons horizons_load(struct db *db);

/* What a query may read. */
struct reach {
    struct horizons horizons;
    enum sc_tier finest, coarsest;
};

/* The nearest instant, that way, at which the tiers within reach can begin or end a window. */
int64_t plan_edge(const struct reach *reach, int64_t instant_ns, bool rounds_up);

struct span {
    enum sc_tier tier;
    int64_t since_ns, until_ns;
};

/* In the order of time: at most raw, minutes, hours, minutes and raw. */
struct plan {
    struct span spans[2 * SC_TIER_COUNT - 1];
    int length;
};

/* Covers the time between two such edges with the coarsest tier that fits each part. */
struct plan plan_window(const struct reach *reach, int64_t since_ns, int64_t until_ns);
