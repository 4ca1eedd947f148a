/* databases.h: the roles' SQLite files, as another process than the server may use them. */
#pragma once

#include "reporting/artifacts/tables.h"

enum { DATABASE_COUNT = 4 };
extern const char *const database_names[DATABASE_COUNT];

/* Only the server may write or checkpoint: a second writer can make SQLite lose pages. */
sqlite3 *database_open_read_only(const char *path, struct sc_error *error);

/* Reads every page; with `thorough`, holds each index against its table too. Only damage is
 * `invalid`. */
SC_MUST_CHECK bool database_check(sqlite3 *database, bool thorough, struct sc_error *error);

/* Fails with what SQLite says of the connection's last call. */
bool fail_as_database(sqlite3 *database, struct sc_error *error);
