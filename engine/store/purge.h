/* purge.h: deletes the rows of finished runs. */
#pragma once

#include "engine/runtime/db.h"

/* Deletes runs that finished before then, on the engine's clock, oldest first and each one whole,
 * until it has deleted about that many rows. Raises *last_end_ns to the latest of their ends on the
 * wall clock, and says whether there may be more. */
bool store_purge(struct db *db, int64_t finished_before_ns, int64_t rows, int64_t *last_end_ns);
