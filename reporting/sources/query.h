/* query.h: reads the rows of a SELECT into a typed table. SQLite lets a column hold anything, so
 * each value is held to its declared type as a cell of a CSV file is. */
#pragma once

#include "reporting/sources/gathered.h"
#include "reporting/sources/source.h"

/* Runs `sql` on `from`, in the sandbox, and adds the source's table to `db`. */
SC_MUST_CHECK bool query_read(const struct source *source, sqlite3 *from, const char *sql,
                              sqlite3 *db, const struct gathering *gathering,
                              struct gathered *gathered, struct sc_error *error);
