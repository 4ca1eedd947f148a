/* load.h: runs from rows. schema.sql explains the tables. */
#pragma once

#include "engine/core/run.h"
#include "engine/store/catalog.h"

/* 0 for none. */
int64_t store_run_id(struct db *db, const char *instance_id);

/* The same, but none is a `not_found`. */
int64_t store_known_run_id(struct db *db, const char *instance_id, struct sc_error *error);

/* Of a run that must be there. */
enum sc_run_status store_run_status(struct db *db, int64_t id);

/* The arena owns it. NULL if there is no such run. */
const char *store_instance_id(struct db *db, int64_t id, struct sc_arena *arena);

/* Whether that run was started with this type and request. */
bool store_run_has_start(struct db *db, int64_t id, const char *type, struct sc_span request,
                         struct sc_error *difference);

/* The caller frees the run. NULL if there is none, or, with a poisoned transaction, if its rows
 * make no sense. */
struct run *store_load_run(struct db *db, struct catalog *catalog, int64_t id);

/* Of int64_t, oldest first, without the parked ones. The caller frees the array. */
GArray *store_active_run_ids(struct db *db);

/* A queue is in order of priority, and then of age. */
int64_t store_queued_count(struct db *db);
bool store_first_queued(struct db *db, const char *type, const char *key, int64_t *id,
                        int64_t *definition);
int64_t store_queued_ahead(struct db *db, const struct run *run, int64_t count_max);

/* One task of a run that is not in memory, without the cost of loading the run. The result belongs
 * to the arena. False if there is no such task. */
struct stored_outcome {
    enum task_state state;
    bool succeeded_late;
    struct sc_span result;
    const char *worker;
};
bool store_find_outcome(struct db *db, const struct step_id *id, struct sc_arena *arena,
                        struct stored_outcome *outcome);
