/* runner.h: the active runs. It holds them in memory or parks them, and carries out what the core
 * decides about them: rows to write, commands to send, children to start, ends to announce, queued
 * runs to admit. The writer's thread alone uses it.
 *
 * To apply an event: find the run, call the core with runner->decision, then runner_settle(). */
#pragma once

#include "engine/analytics/ends.h"
#include "engine/analytics/rollups.h"
#include "engine/drive/dispatcher.h"
#include "engine/store/load.h"

struct runner {
    struct db *db;
    struct catalog *catalog;
    struct dispatcher *dispatcher;
    struct decision decision;
    struct port port;

    GHashTable *runs; /* by id: the active ones that are not parked, and the visitors */
    GArray *visitors; /* ids of runs that may not be active, to let go at the settling */
    struct gates *gates;
    struct parking *parking;
    size_t budget_bytes; /* for the runs in memory; at first there is no limit */
    struct rollups *rollups;
    struct ends *ends;
    int64_t active, queued;   /* how many runs there are */
    int64_t children_in_turn; /* that were ordered */
    int64_t rows_of_ended;    /* a count that only grows, for retention to keep up with */
};

/* Loads the active runs, within a transaction of the caller's. The dispatcher starts held. */
struct runner *runner_new(struct db *db, const struct dispatcher_settings *settings,
                          struct moment now);

/* Accepts NULL. */
void runner_free(struct runner *runner);

/* Makes, stores and starts or queues a run, with a new nonce and the present time. */
struct run *runner_start(struct runner *runner, struct run_origin origin, struct sc_error *error);

/* NULL unless the run is in memory or parked, as every active one is. */
struct run *runner_held_run(struct runner *runner, int64_t id);

/* Any run, loaded if need be. NULL if there is none. */
struct run *runner_any_run(struct runner *runner, int64_t id);

/* Frees the runs that are not active: use no run or task from before this call. */
void runner_settle(struct runner *runner);

/* The next timer on each clock, perhaps NEVER. Firing gives one that is due its event, and settles.
 */
struct moment runner_next_due(const struct runner *runner);
bool runner_fire_one(struct runner *runner);

/* Moves time on, and renews the allowance of children, so that those that were put off can start.
 */
void runner_begin_turn(struct runner *runner, struct moment now);

/* Before each commit, which several turns may share. */
void runner_end_turn(struct runner *runner);
