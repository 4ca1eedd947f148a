/* save.h: runs into rows. schema.sql explains the tables. */
#pragma once

#include "engine/core/run.h"
#include "engine/runtime/db.h"

/* Gives a new run its id. `labels` is a JSON object of text, or absent. */
void store_insert_run(struct db *db, struct run *run, struct sc_span labels);

void store_save_run(struct db *db, const struct run *run, struct moment now);

/* Writes the decision's unsaved tasks and its notes, and clears them. */
void store_save_tasks(struct db *db, struct decision *decision);

void store_insert_signal(struct db *db, int64_t run_id, const char *name, struct sc_span value);

/* Deletes runs that finished before then, on the engine's clock, oldest first and each one whole,
 * until it has deleted about that many rows. Says whether there may be more. */
bool store_purge(struct db *db, int64_t finished_before_ns, int64_t rows);
