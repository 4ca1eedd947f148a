/* gates.h: the limits on concurrency. A gate is one type and key: it counts the active runs, and
 * lets the queued ones, which wait on disk, through in their turn. */
#pragma once

#include "engine/store/load.h"

struct gates;

struct gates *gates_new(void);
void gates_free(struct gates *gates);

/* The run has changed, and has taken (1) or left (-1) a place, or neither (0). */
void gates_count(struct gates *gates, const struct run *run, int change);

int64_t gates_holders(const struct gates *gates, const struct run *run);

/* The id of a queued run that may go now, or 0. All runs must have been saved and counted. */
int64_t gates_next(struct gates *gates, struct db *db, struct catalog *catalog);

/* At a start, for a holder that is not loaded. Borrows the type for good. */
void gates_restore(struct gates *gates, const char *type, const char *key);
