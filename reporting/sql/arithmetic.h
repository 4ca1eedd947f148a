/* arithmetic.h: keeps SQLite from calculating with text that it would misread. To it,
 * '1,234.50' * 2 is 2, so is '5' / 2, and the days between two dates are the difference of their
 * years. Nor does it compare text with a number as a number.
 *
 * SQLite has no hook for that. So each operand is put inside a function that fails on such text and
 * passes everything else on. It is the values that are judged, by whatever way they come. */
#pragma once

#include "reporting/artifacts/tables.h"

SC_MUST_CHECK bool arithmetic_install(sqlite3 *db, struct sc_error *error);

/* A SELECT or a CREATE VIEW that SQLite has compiled, with those guards. `parameters` is as in
 * struct bindings. The caller frees it. */
char *arithmetic_guard(const char *sql, const char *parameters);

/* The name that the column would have had without them, in UTF-8. The caller frees it. */
char *arithmetic_column_name(sqlite3_stmt *select, int column);
