/* walk.h: goes through parts of indexes on the runs as through one, newest first. */
#pragma once

#include "engine/runtime/db.h"

/* Where a run stands in a list. */
struct standing {
    int64_t at_ns, id;
};

/* A strand's SQL gives rows of a standing, in order. Its keys are ?1 to ?4. */
enum { STRAND_KEYS = 4 };
#define STRAND_SQL(at, id, rows)                                                                   \
    "SELECT " at ", " id " FROM " rows " AND " at " >= ?5 AND (" at ", " id ") < (?6, ?7)"         \
    " ORDER BY 1 DESC, 2 DESC LIMIT ?8"

struct walk;

struct walk *walk_new(struct db *db, int64_t since_ns);
void walk_free(struct walk *walk);

/* Borrows the SQL and copies the keys, which may be NULL. A strand that has to sort its rows is
 * read whole and once; any other as far as it is needed. */
void walk_add_strand(struct walk *walk, const char *sql, const char *const keys[STRAND_KEYS],
                     bool sorts);

/* Moves to the next run after `standing`, which must never go back. False if there is none. */
bool walk_next(struct walk *walk, struct standing *standing);
