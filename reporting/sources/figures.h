/* figures.h: keeps a query on a user's database from calculating with figures that are stored as
 * text. SQLite's arithmetic reads 1.234,50 as 1.234 and $12 as 0, and says nothing.
 *
 * sql/arithmetic.h judges one value at a time, and passes 1.234, though 1.234,50 in another row
 * shows that it means 1234. So where a query reads such a column, it is run with the column and
 * without, and must work out the same numbers both times. */
#pragma once

#include "reporting/sources/header.h"
#include "reporting/sql/sandbox.h"

/* `header` is that of the result of source->query, which the sandbox runs on `db`. */
SC_MUST_CHECK bool figures_check(const struct source *source, const struct header *header,
                                 sqlite3 *db, struct sandbox *sandbox, struct sc_error *error);
