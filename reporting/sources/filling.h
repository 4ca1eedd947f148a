/* filling.h: makes a source's typed table from rows of cells, whatever format they come in. Every
 * format thus has the same types, the same faults, `unpivot` and `tolerate`. */
#pragma once

#include "reporting/sources/column.h"
#include "reporting/sources/gathered.h"
#include "reporting/sources/header.h"
#include "reporting/sql/loader.h"

struct filling {
    /* From the caller. */
    const struct source *source;
    const struct header *header; /* NULL if rows have just the declared columns, in order */
    sqlite3 *db;
    struct gathered *gathered;

    /* The declared columns, and then those to unpivot. */
    struct column *columns;
    size_t column_count;
    struct column *heading; /* reads the names of the latter */
    struct dialect dialect;
    struct db_value *row; /* of the table */
    struct loader *loader;
    sqlite3_stmt *omit;
    struct sc_error first_omission;
};

/* Goes through all the rows, from the first, and leaves filling->db alone. */
typedef bool row_reader(struct filling *filling, void *context, struct sc_error *error);

/* Adds the table to filling->db. Most files settle how each column is written before any value
 * depends on it, or settle it as was assumed; for the rest, `read` is called twice. */
SC_MUST_CHECK bool filling_run(struct filling *filling, row_reader *read, void *context,
                               struct sc_error *error);

/* ---- For the reader ---- */

/* Has every column take its cell. */
void filling_look(struct filling *filling, const struct record *record);

/* Adds the row that was looked at or, if a value is bad, leaves it out. */
SC_MUST_CHECK bool filling_add(struct filling *filling, const struct record *record,
                               struct sc_error *error);

/* For a row whose fault is in *error. Lists it if the source tolerates one more, or else fails. */
SC_MUST_CHECK bool filling_leave_out(struct filling *filling, const struct record *record,
                                     struct sc_error *error);
