/* role.h: the scheduler's state, which is the context of its handlers. */
#pragma once

#include "engine/runtime/outbox.h"

struct scheduler {
    struct service *service;
    struct timer alarm;
    int64_t wall_lead_ns; /* over the monotonic clock, when both were last read */

    /* From the start on, and only within a turn. */
    struct db *db;
    struct outbox *outbox;
    int64_t started_ns;
};
