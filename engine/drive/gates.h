/* gates.h: the limits on concurrency. A gate is one type and key: it counts the active runs, and
 * lets the queued ones, which wait on disk, through in their turn. Parked runs are counted on disk,
 * as each of a million may have its own key. */
#pragma once

#include "engine/store/load.h"

struct gates;

struct gates *gates_new(struct db *db);
void gates_free(struct gates *gates);

/* The run has changed, and has taken (1) or left (-1) a place, or neither (0). */
void gates_count(struct gates *gates, const struct run *run, int change);

int64_t gates_holders(const struct gates *gates, const struct run *run);

/* The id of a queued run that may go now, or 0. All runs must have been saved and counted. */
int64_t gates_next(struct gates *gates, struct catalog *catalog);

/* An active run leaves memory, or is back in it, and keeps its place. */
void gates_park(struct gates *gates, const struct run *run);
void gates_unpark(struct gates *gates, const struct run *run);
