/* sql_sums.h: sum(), total() and avg() that a report can rely on. SQLite 3.40's own lose a little
 * with each row, and take the text '1.234,50' as 1.234 without a word. */
#pragma once

#include "reporting/artifacts/tables.h"

SC_MUST_CHECK bool sql_sums_install(sqlite3 *db, struct sc_error *error);
