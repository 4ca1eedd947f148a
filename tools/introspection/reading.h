/* reading.h: what one query reads, and for how long. Each role's file is opened at its first use,
 * read-only, and is one snapshot from then on. The engine's process is asked each thing once. */
#pragma once

#include "engine/store/catalog.h"
#include "tools/introspection/introspection.h"
#include "tools/introspection/relation.h"

struct snapshot {
    struct db *db; /* NULL until it is used */
    char *log_path;
    int64_t log_bytes; /* of its write-ahead log, when it began */
};

struct reading {
    const struct introspection *asked;
    sqlite3 *sql; /* the connection that has the relations, and no data */
    int64_t now_ns;
    struct catalog *catalog;
    GPtrArray *scans; /* the open ones, with gaps */

    struct snapshot snapshots[ORIGIN_PROCESS];
    GHashTable *answers; /* the engine's, by subject */
    GHashTable *row_ids; /* see scan_row_id() */
    int64_t deadline_ns, next_look_ns;
    struct sc_error fault; /* the first, which ends the query */
};

/* Borrows both. */
void reading_begin(struct reading *reading, const struct introspection *asked, sqlite3 *sql);
void reading_end(struct reading *reading);

/* These give NULL, the absent span or false once `fault` is set. */
struct db *reading_db(struct reading *reading, enum origin origin);

/* The items of a list in the engine's answer, of all its pages, as an array. */
struct sc_span reading_ask(struct reading *reading, const char *subject, const char *list);

/* Cheap. Holds the query to its time, and to what it may cost a server that is writing. */
bool reading_may_go_on(struct reading *reading);

bool reading_fail(struct reading *reading, enum sc_code code, const char *format, ...)
    SC_PRINTF(3, 4);
