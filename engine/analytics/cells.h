/* cells.h: the rows of the table `rollups`, as the writer changes them. A turn's facts fall into
 * few cells, so those are kept in memory and each is written once, at the turn's end. */
#pragma once

#include "engine/analytics/fact.h"
#include "engine/runtime/db.h"

struct cell_key {
    int64_t tier, family, at_ns, series;
};

struct cells;

/* Borrows the writer's connection. */
struct cells *cells_new(struct db *db);
void cells_free(struct cells *cells);

/* `sign` is 1, or -1 to take the fact back out. */
void cells_add(struct cells *cells, struct cell_key key, const struct fact *fact, int sign);

void cells_write(struct cells *cells);

/* Deletes a slice of a tier's cells in a time, and writes all others. False if none was there. */
bool cells_delete_some(struct cells *cells, enum sc_tier tier, int64_t since_ns, int64_t until_ns);
