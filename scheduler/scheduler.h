/* scheduler.h: the role that fires cron jobs. */
#pragma once

#include "engine/runtime/host.h"

/* A restore leaves a file of this name in the data folder. The scheduler then passes over the
 * firings that may have been made since the backup, and removes it. */
#define SCHEDULER_RESTORE_MARKER "skip-firings"

struct scheduler;

/* Takes its files in the data folder, and uses no network. Borrows the host until the close. */
struct scheduler *scheduler_open(struct host *host, struct sc_error *error);

/* Waits for the broker, and returns once it is serving on threads of its own. */
SC_MUST_CHECK bool scheduler_start(struct scheduler *scheduler, struct sc_error *error);

/* Whether or not it has started. Accepts NULL. */
void scheduler_close(struct scheduler *scheduler);
