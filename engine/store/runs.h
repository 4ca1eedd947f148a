/* runs.h: runs as rows. schema.sql explains the tables. */
#pragma once

#include "engine/core/run.h"
#include "engine/store/catalog.h"

/* Gives a new run its id. `labels` is a JSON object of text, or absent. */
void store_insert_run(struct db *db, struct run *run, struct sc_span labels);

/* Writes all that the decision lists as unsaved. */
void store_save(struct db *db, const struct decision *decision);

/* 0 for none. */
int64_t store_run_id(struct db *db, const char *instance_id);

/* The same, but none is a `not_found`. */
int64_t store_known_run_id(struct db *db, const char *instance_id, struct sc_error *error);

/* Whether that run was started with this type and request. */
bool store_run_has_start(struct db *db, int64_t id, const char *type, struct sc_span request,
                         struct sc_error *difference);

/* The caller frees the run. NULL if there is none, or, with a poisoned transaction, if its rows
 * make no sense. */
struct run *store_load_run(struct db *db, struct catalog *catalog, int64_t id);

/* Of int64_t, oldest first. The caller frees the array. */
GArray *store_open_run_ids(struct db *db);

/* One task of a run that has ended, without the cost of loading the run. The result belongs to the
 * arena. False if there is no such task. */
struct stored_outcome {
    enum task_state state;
    bool succeeded_late;
    struct sc_span result;
};
bool store_find_outcome(struct db *db, const struct step_id *id, struct sc_arena *arena,
                        struct stored_outcome *outcome);
