/* save.h: runs into rows. schema.sql explains the tables. */
#pragma once

#include "engine/core/run.h"
#include "engine/runtime/db.h"

/* Both set the run's `stored`, and the first its id. */
void store_insert_run(struct db *db, struct run *run);
void store_save_run(struct db *db, struct run *run, struct moment now);

/* Writes the decision's unsaved tasks and its notes, and clears them. */
void store_save_tasks(struct db *db, struct decision *decision);

void store_insert_signal(struct db *db, int64_t run_id, const char *name, struct sc_span value);
