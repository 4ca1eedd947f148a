/* scheduler.h: the role that fires cron jobs. */
#pragma once

#include "engine/runtime/host.h"

struct scheduler;

/* Takes its files in the data folder, and uses no network. Borrows the host until the close. */
struct scheduler *scheduler_open(struct host *host, struct sc_error *error);

/* Waits for the broker, and returns once it is serving on threads of its own. */
SC_MUST_CHECK bool scheduler_start(struct scheduler *scheduler, struct sc_error *error);

/* Whether or not it has started. Accepts NULL. */
void scheduler_close(struct scheduler *scheduler);
