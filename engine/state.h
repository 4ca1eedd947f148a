/* state.h: the engine, as its handlers see it. Unless noted, it belongs to the writer's thread. */
#pragma once

#include "engine/analytics/roster.h"
#include "engine/clock.h"
#include "engine/drive/runner.h"
#include "engine/retention.h"
#include "engine/runtime/service.h"

struct engine {
    struct host *host;
    struct service *service;
    char *inbox;
    int64_t started_at_ns;

    struct runner *runner;
    struct engine_clock clock;
    struct timer echo, wake;
    struct retention retention;
    struct roster *roster;

    struct catch *catch;
    struct ledger *ledger;
    unsigned link; /* counts the changes of the connection to the broker */
    bool catch_is_on;

    int64_t disk_checked_at_ns;
    bool disk_is_low;

    /* These belong to the queries' thread. */
    struct catalog *query_catalog;
    struct history *history_being_read;
};
