/* runner.h: the open runs. It holds them in memory, and carries out what the core decides about
 * them: rows to write, commands to send, ends to announce. The writer's thread alone uses it.
 *
 * To apply an event: find the run, call the core with runner->decision, then runner_settle(). */
#pragma once

#include "engine/drive/dispatcher.h"
#include "engine/store/runs.h"

struct runner {
    struct db *db;
    struct catalog *catalog;
    struct dispatcher *dispatcher;
    struct decision decision;
    struct port port;
    GHashTable *runs;  /* by id */
    struct run *guest; /* one that had ended, loaded for the event in hand */
};

/* Loads the open runs, within a transaction of the caller's. The dispatcher starts held. */
struct runner *runner_new(struct db *db, const struct dispatcher_settings *settings,
                          struct moment now);

/* Accepts NULL. */
void runner_free(struct runner *runner);

/* Takes a new run, stores it and opens its first step. */
void runner_start(struct runner *runner, struct run *run, struct sc_span labels);

/* NULL unless the run is open. */
struct run *runner_open_run(const struct runner *runner, int64_t id);

/* Any run, loaded if it has ended. NULL if there is none. */
struct run *runner_any_run(struct runner *runner, int64_t id);

/* Frees the runs that have ended: use no run or task from before this call. */
void runner_settle(struct runner *runner);
