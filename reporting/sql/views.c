#include "reporting/sql/views.h"

#include <unistd.h>

#include "reporting/sql/arithmetic.h"

/* One view that does not compile would make the whole file unreadable. */
static bool check_syntax(const char *sql, struct sc_error *error)
{
    g_autoptr(sqlite3) empty = tables_create(":memory:", error);
    g_autoptr(sqlite3_stmt) create = empty ? tables_prepare(empty, error, "%s", sql) : NULL;
    return create != NULL;
}

/* The text is stored, not run, as a file may have any statement there. */
static bool guard_view(sqlite3 *db, sqlite3_stmt *view, struct sc_error *error)
{
    const char *sql = (const char *)sqlite3_column_text(view, 2);
    g_autofree char *guarded = arithmetic_guard(sql, NULL);
    if (g_str_equal(guarded, sql))
        return true;
    if (!check_syntax(guarded, error))
        return sc_fail_within(error, "the arithmetic of the view %.80s cannot be checked for text",
                              sqlite3_column_text(view, 1));
    return tables_run(db, error, "UPDATE sqlite_schema SET sql = %Q WHERE rowid = %lld", guarded,
                      sqlite3_column_int64(view, 0));
}

bool views_guard(const char *path, struct sc_error *error)
{
    /* A journal may name another file, anywhere, for SQLite to delete. */
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    unlink(journal);
    g_autoptr(sqlite3) db = NULL;
    if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        return tables_fail(db, error);
    if (!tables_run(db, error,
                    "PRAGMA cell_size_check = ON; PRAGMA synchronous = OFF;"
                    "PRAGMA writable_schema = ON"))
        return false;
    /* A PRAGMA in a view's place would take effect as it was compiled. */
    g_autoptr(sqlite3_stmt) views = tables_prepare(db, error,
                                                   "SELECT rowid, name, sql FROM sqlite_schema "
                                                   "WHERE sql LIKE 'CREATE VIEW %%'");
    if (!views)
        return false;
    int status;
    while ((status = sqlite3_step(views)) == SQLITE_ROW) {
        if (!guard_view(db, views, error))
            return false;
    }
    return status == SQLITE_DONE || tables_fail(db, error);
}
