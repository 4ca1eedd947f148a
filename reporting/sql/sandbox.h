/* sandbox.h: runs users' SQL, which can read a connection's tables and do no more, under limits.
 *
 *     g_autoptr(sandbox_t) sandbox = sandbox_open(db, bindings, &sandbox_limits, wanted, error);
 *     g_autoptr(sqlite3_stmt) select = sandbox ? sandbox_prepare(sandbox, sql, error) : NULL;
 *     while (select && sandbox_next(sandbox, select, error))
 *         use(sqlite3_column_value(select, 0));
 *     return error->code == SC_CODE_NONE;
 *
 * Meanwhile the caller's own statements on the connection are free to write. */
#pragma once

#include "reporting/artifacts/wanted.h"
#include "reporting/sql/arithmetic.h"
#include "reporting/sql/parameters.h"

/* For all that runs in one sandbox. SQLite counts memory by process, so the limit is on how far
 * that count may grow. */
struct sandbox_limits {
    int64_t time_ns, memory_bytes;
};
extern const struct sandbox_limits sandbox_limits;

typedef struct sandbox sandbox_t;

/* Borrows all that it is given until the close. The connection, from tables_create(), keeps the
 * functions of aggregates.h, and loses every virtual table but json_each and json_tree. */
struct sandbox *sandbox_open(sqlite3 *db, struct bindings bindings,
                             const struct sandbox_limits *limits, struct wanted wanted,
                             struct sc_error *error);

/* Is told of each column that a query names as it is compiled, and of each function, which has no
 * table. A column for which it gives true reads as NULL. A NULL watcher ends the watch. */
typedef bool sandbox_watcher(void *context, const char *table, const char *name);
void sandbox_watch(struct sandbox *sandbox, sandbox_watcher *watcher, void *context);

/* Compiles what must be one SELECT, and binds its parameters. The caller finalises it. The first
 * guards its arithmetic, so its columns are named by arithmetic_column_name(). */
sqlite3_stmt *sandbox_prepare(struct sandbox *sandbox, const char *sql, struct sc_error *error);
sqlite3_stmt *sandbox_prepare_as_written(struct sandbox *sandbox, const char *sql,
                                         struct sc_error *error);

/* Steps to the next row. Where there is none, error->code says whether that is a fault. */
SC_MUST_CHECK bool sandbox_next(struct sandbox *sandbox, sqlite3_stmt *select,
                                struct sc_error *error);

/* tables_fail(), but names the limit where one was the cause. */
bool sandbox_fail(struct sandbox *sandbox, struct sc_error *error);

/* Accepts NULL. */
void sandbox_close(struct sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sandbox_t, sandbox_close)

/* What can be known with no tables: that it is one SELECT, of good syntax, whose parameters are
 * declared. */
SC_MUST_CHECK bool sandbox_check(const char *sql, const struct parameters *declared,
                                 struct sc_error *error);
