/* role.h: the scheduler's state, which is the context of its handlers. */
#pragma once

#include "engine/runtime/outbox.h"
#include "proto/times.h"

/* A smaller step of the wall clock is not worth a warning. */
#define CLOCK_JUMP_MIN_NS (5 * SC_SECOND)

struct scheduler {
    struct service *service;
    const char *data_dir;
    struct timer alarm;
    int64_t wall_lead_ns; /* over the monotonic clock, when both were last read */

    /* From the start on, and only within a turn. */
    struct db *db;
    struct outbox *outbox;
    int64_t started_ns;
};
