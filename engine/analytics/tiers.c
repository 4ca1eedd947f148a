#include "engine/analytics/tiers.h"

#include <assert.h>

const int64_t tier_grain_ns[SC_TIER_COUNT] = {1, SC_MINUTE, SC_HOUR};

static const int64_t outlives_runs_ns[SC_TIER_COUNT] = {0, 30 * SC_DAY, 730 * SC_DAY};

struct horizons horizons_after(int64_t raw_from_ns)
{
    struct horizons horizons = {{raw_from_ns}};
    for (int tier = SC_TIER_MINUTE; tier < SC_TIER_COUNT; tier++)
        horizons.from_ns[tier] =
            round_down(MAX(raw_from_ns - outlives_runs_ns[tier], TIME_FIRST), SC_HOUR);
    return horizons;
}

struct horizons horizons_load(struct db *db)
{
    return horizons_after(db_scalar(db, "SELECT runs_kept_from_at FROM engine", DB_NO_VALUES));
}

int64_t plan_edge(const struct reach *reach, int64_t instant_ns, bool rounds_up)
{
    const int64_t *from_ns = reach->horizons.from_ns;
    instant_ns = CLAMP(instant_ns, from_ns[reach->coarsest], TIME_LAST);
    /* A tier serves an edge only if it has the whole of the next coarser grain around it. */
    int tier = reach->finest;
    while (tier < (int)reach->coarsest &&
           round_down(instant_ns, tier_grain_ns[tier + 1]) < from_ns[tier])
        tier++;
    return (rounds_up ? round_up : round_down)(instant_ns, tier_grain_ns[tier]);
}

/* The raw tier fits any part, which ends the descent. */
static void cover(struct plan *plan, enum sc_tier tier, int64_t since_ns, int64_t until_ns)
{
    if (since_ns >= until_ns)
        return;
    struct span whole = {tier, round_up(since_ns, tier_grain_ns[tier]),
                         round_down(until_ns, tier_grain_ns[tier])};
    if (whole.since_ns >= whole.until_ns) {
        cover(plan, tier - 1, since_ns, until_ns);
        return;
    }
    cover(plan, tier - 1, since_ns, whole.since_ns);
    assert(plan->length < (int)G_N_ELEMENTS(plan->spans));
    plan->spans[plan->length++] = whole;
    cover(plan, tier - 1, whole.until_ns, until_ns);
}

struct plan plan_window(const struct reach *reach, int64_t since_ns, int64_t until_ns)
{
    struct plan plan = {0};
    cover(&plan, reach->coarsest, since_ns, until_ns);
    return plan;
}
