/* aggregates.h: the aggregate functions that the sandbox gives to users' SQL. */
#pragma once

#include "reporting/artifacts/tables.h"

/* sum(), total() and avg(). SQLite 3.40's own lose a little with each row, and take the text
 * '1.234,50' as 1.234 without a word. */
SC_MUST_CHECK bool sums_install(sqlite3 *db, struct sc_error *error);
