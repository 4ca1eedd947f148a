/* tables.h: SQLite files that are written once, in scratch, and then only read. */
#pragma once

#include <glib.h>
#include <sqlite3.h>

#include "proto/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Neither syncs nor locks, and trusts nothing that a file's schema says. The same statements give
 * the same bytes. One thread at a time uses the connection. */
sqlite3 *tables_create(const char *path, struct sc_error *error);

/* Adds a finished file to the connection, only to read, as the schema `name`. */
SC_MUST_CHECK bool tables_attach(sqlite3 *db, const char *path, const char *name,
                                 struct sc_error *error);

/* Both take the formats of sqlite3_mprintf(), where "%w" quotes a name. */
SC_MUST_CHECK bool tables_run(sqlite3 *db, struct sc_error *error, const char *format, ...);
sqlite3_stmt *tables_prepare(sqlite3 *db, struct sc_error *error, const char *format, ...);

/* Makes a table, and returns the statement that adds a row to it. `types` may be NULL. */
sqlite3_stmt *tables_add(sqlite3 *db, const char *table, const char *const *names,
                         const char *const *types, size_t count, struct sc_error *error);

/* The same in another schema than main. */
sqlite3_stmt *tables_add_in(sqlite3 *db, const char *schema, const char *table,
                            const char *const *names, const char *const *types, size_t count,
                            struct sc_error *error);

/* Runs that statement with the values bound to it. */
SC_MUST_CHECK bool tables_insert(sqlite3_stmt *insert, struct sc_error *error);

/* Makes the connection's last fault *error, and returns false. */
bool tables_fail(sqlite3 *db, struct sc_error *error);
