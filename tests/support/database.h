/* database.h: SQL on a database's file, which a server may have open. Each call has a connection of
 * its own, and any error fails the test. All text is kept (suite.h). */
#pragma once

#include "tests/support/suite.h"

/* The first column of each row, with a newline between rows. The file is only read. */
const char *sql_rows(const char *path, const char *query);

/* Of a query that gives one whole number. */
int64_t sql_number(const char *path, const char *query);

/* Runs statements, and makes the file if there is none. */
void sql_change(const char *path, const char *script);
