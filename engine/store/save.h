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

/* Deletes runs that finished before then, on the engine's clock, oldest first and each one whole,
 * until it has deleted about that many rows. Raises *last_end_ns to the latest of their ends on the
 * wall clock, and says whether there may be more. */
bool store_purge(struct db *db, int64_t finished_before_ns, int64_t rows, int64_t *last_end_ns);
