/* ids.h: finds a run by its instance_id.
 *
 * An index on random ids would have each start, and each purge, rewrite a page of its own in a tree
 * that no cache holds. So a change is noted in a small table, moves on with its neighbours to a
 * larger one, and from there to the table of all: each page that is written takes a dozen. Every
 * move is part of a turn's transaction, so any reader finds any run in the view `ids`. */
#pragma once

#include "engine/runtime/db.h"

/* Part of the file's format. Ids may share one, so compare the run's own. */
int64_t ids_hash(struct sc_span instance_id);

/* Nothing here keeps ids unique: look before adding. */
void ids_add(struct db *db, struct sc_span instance_id, int64_t run);
void ids_remove(struct db *db, struct sc_span instance_id, int64_t run);

/* 0 for none. */
int64_t ids_find(struct db *db, struct sc_span instance_id);
