#include "engine/clock.h"

#include "proto/times.h"

/* How long an echo vouches for: the most that the start of an outage can spend. */
static const int64_t echo_trust_ns = SC_SECOND;

void clock_load(struct engine_clock *clock, struct db *db)
{
    int64_t now_ns = db_scalar(db, "SELECT now_clock FROM engine", DB_NO_VALUES);
    *clock = (struct engine_clock){.now_ns = now_ns, .loaded_ns = now_ns, .stored_ns = now_ns};
}

void clock_store_if_older(struct engine_clock *clock, struct db *db, int64_t age_ns)
{
    /* More often at first, or a process that keeps dying young would never move it. */
    int64_t served_ns = clock->now_ns - clock->loaded_ns;
    if (clock->now_ns - clock->stored_ns < CLAMP(served_ns / 4, SC_SECOND / 10, age_ns))
        return;
    db_run(db, "UPDATE engine SET now_clock = ?", DB_INT(clock->now_ns));
    clock->stored_ns = clock->now_ns;
}

static bool is_running(const struct engine_clock *clock)
{
    return clock->caught_up && clock->read_at_ns < clock->heard_until_ns;
}

void clock_advance(struct engine_clock *clock, int64_t monotonic_ns)
{
    if (is_running(clock))
        clock->now_ns += MIN(monotonic_ns, clock->heard_until_ns) - clock->read_at_ns;
    clock->read_at_ns = monotonic_ns;
}

void clock_hear_echo(struct engine_clock *clock, int64_t sent_at_ns)
{
    clock->heard_until_ns = MAX(clock->heard_until_ns, sent_at_ns + echo_trust_ns);
}

int64_t clock_when(const struct engine_clock *clock, int64_t due_ns)
{
    if (due_ns == INT64_MAX || !is_running(clock))
        return INT64_MAX;
    return clock->read_at_ns + (due_ns - clock->now_ns);
}
