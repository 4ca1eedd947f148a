/* clock.h: the engine's clock, on which deadlines run. It follows the monotonic clock only while
 * the engine could hear an answer: it has read what was published while it was away, and what it
 * sends itself through the broker comes back. So no outage spends a deadline, whether the engine
 * was dead, stopped, cut off or far behind. It is stored each second, so none resets one either. */
#pragma once

#include "engine/runtime/db.h"

struct engine_clock {
    int64_t now_ns, loaded_ns, stored_ns;
    bool caught_up;

    /* On the monotonic clock. */
    int64_t read_at_ns, heard_until_ns;
};

void clock_load(struct engine_clock *clock, struct db *db);
void clock_store_if_older(struct engine_clock *clock, struct db *db, int64_t age_ns);

void clock_advance(struct engine_clock *clock, int64_t monotonic_ns);

/* An echo that was sent at that instant has come back. */
void clock_hear_echo(struct engine_clock *clock, int64_t sent_at_ns);

/* The monotonic instant at which the clock will read `due_ns`; INT64_MAX if it is standing still.
 */
int64_t clock_when(const struct engine_clock *clock, int64_t due_ns);
