#include "tests/chaos/ledger.h"

#include <sqlite3.h>

/* `values` is NULL, or has one for each parameter. Gives the first column of all rows, joined. */
static char *execute(const char *path, int mode, const char *sql, const char *const *values)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *statement = NULL;
    /* A frozen worker may hold the lock. Only processes die here, so nothing needs a sync. */
    REQUIRE(sqlite3_open_v2(path, &db, mode, NULL) == SQLITE_OK &&
                sqlite3_busy_timeout(db, PATIENCE_NS / SC_MILLISECOND) == SQLITE_OK &&
                sqlite3_exec(db, "PRAGMA synchronous = OFF", NULL, NULL, NULL) == SQLITE_OK &&
                sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK,
            "%s: %s", path, sqlite3_errmsg(db));
    for (int i = 0; values && i < sqlite3_bind_parameter_count(statement); i++)
        sqlite3_bind_text(statement, i + 1, values[i], -1, SQLITE_STATIC);

    GString *rows = g_string_new(NULL);
    while (sqlite3_step(statement) == SQLITE_ROW)
        g_string_append(rows, (const char *)sqlite3_column_text(statement, 0));
    REQUIRE(sqlite3_finalize(statement) == SQLITE_OK, "%s: %s", path, sqlite3_errmsg(db));
    sqlite3_close(db);
    return g_string_free(rows, false);
}

void ledger_create(void)
{
    g_free(execute(LEDGER_FILE, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                   "CREATE TABLE entries (serial INTEGER PRIMARY KEY, step_id, saga, effect,"
                   " undone_id, repeats DEFAULT 0, UNIQUE (step_id), UNIQUE (saga, step_id))",
                   NULL));
}

void ledger_enter(const char *step_id, const char *saga, const char *effect, const char *undone_id)
{
    g_free(execute(LEDGER_FILE, SQLITE_OPEN_READWRITE,
                   "INSERT INTO entries (step_id, saga, effect, undone_id) SELECT ?1, ?2, ?3, ?4"
                   " WHERE NOT EXISTS (SELECT 1 FROM entries WHERE saga = ?2 AND undone_id = ?1)"
                   " ON CONFLICT DO UPDATE SET repeats = repeats + 1",
                   (const char *[]){step_id, saga, effect, undone_id}));
}

char *ledger_story(const char *saga)
{
    return execute(LEDGER_FILE, SQLITE_OPEN_READWRITE,
                   "SELECT coalesce(entry.effect, '-' || undone.effect) || ' ' AS word"
                   " FROM entries AS entry LEFT JOIN entries AS undone"
                   " ON undone.step_id = entry.undone_id"
                   " WHERE entry.saga = ? AND word NOT NULL ORDER BY entry.serial",
                   (const char *[]){saga});
}

char *database_value(const char *path, const char *sql)
{
    return execute(path, SQLITE_OPEN_READONLY, sql, NULL);
}
