/* queries.h: the member `queries`, of a definition and of a command alike.
 *
 *     {"total": "select …",
 *      "moves": {"file": "risk/moves.sql", "keep": false},
 *      "priced": {"sql": "select …", "per_workunit": true}}
 */
#pragma once

#include <cjson/cJSON.h>

#include "proto/reader.h"
#include "reporting/sources/inputs.h"

enum { QUERIES_MAX = 256, QUERIES_BYTES_MAX = 128 * 1024 };

struct query {
    const char *name;
    const char *sql;   /* NULL until its file has been read */
    const char *file;  /* in the sources folder; NULL for SQL that is written in place */
    bool keep;         /* among the results; otherwise only later queries see its rows */
    bool per_workunit; /* sees one share of the trades at a time */
};

struct queries {
    struct query *each; /* in the order written */
    size_t count;
};

/* The reader's arena owns the result. */
struct queries queries_read(struct sc_reader *reader, enum sc_need need);

/* Adds the member to an object, with SQL in place of files. */
void queries_add_json(cJSON *object, struct queries queries);
