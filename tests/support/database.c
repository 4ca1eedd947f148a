#include "tests/support/database.h"

#include <sqlite3.h>

static int add_row(void *context, int count G_GNUC_UNUSED, char **values,
                   char **names G_GNUC_UNUSED)
{
    GString *rows = context;
    g_string_append_printf(rows, "%s%s", rows->len > 0 ? "\n" : "", *values ? *values : "NULL");
    return SQLITE_OK;
}

static const char *execute(const char *path, int mode, const char *sql)
{
    sqlite3 *db = NULL;
    GString *rows = g_string_new("");
    bool went = sqlite3_open_v2(path, &db, mode, NULL) == SQLITE_OK &&
                sqlite3_busy_timeout(db, PATIENCE_NS / SC_MILLISECOND) == SQLITE_OK &&
                sqlite3_exec(db, sql, add_row, rows, NULL) == SQLITE_OK;
    ck_assert_msg(went, "%s: %s, in %.300s", path, sqlite3_errmsg(db), sql);
    sqlite3_close(db);
    return keep(g_string_free(rows, false));
}

const char *sql_rows(const char *path, const char *query)
{
    return execute(path, SQLITE_OPEN_READONLY, query);
}

int64_t sql_number(const char *path, const char *query)
{
    const char *rows = sql_rows(path, query);
    gint64 number = 0;
    ck_assert_msg(g_ascii_string_to_signed(rows, 10, INT64_MIN, INT64_MAX, &number, NULL),
                  "%s gives \"%.300s\"", query, rows);
    return number;
}

void sql_change(const char *path, const char *script)
{
    execute(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, script);
}
