#include "tests/reporting/sql/helpers.h"

struct sc_error error;

const char *run_within(const struct sandbox_limits *limits, struct wanted wanted,
                       const char *parameters, const char *sql)
{
    g_autoptr(sqlite3) db = tables_create(":memory:", &error);
    g_autoptr(sandbox_t) sandbox =
        sandbox_open(db, (struct bindings){"2026-03-31", parameters}, limits, wanted, &error);
    g_autoptr(sqlite3_stmt) select = sandbox_prepare(sandbox, sql, &error);
    g_autoptr(GString) text = g_string_new("");
    while (select && sandbox_next(sandbox, select, &error)) {
        for (int i = 0; i < sqlite3_column_count(select); i++) {
            g_string_append(text, i ? "|" : text->len ? " " : "");
            if (sqlite3_column_type(select, i) == SQLITE_FLOAT)
                g_string_append_printf(text, "%.14g", sqlite3_column_double(select, i));
            else if (sqlite3_column_type(select, i) == SQLITE_NULL)
                g_string_append(text, "NULL");
            else
                g_string_append(text, (const char *)sqlite3_column_text(select, i));
        }
    }
    return error.code == SC_CODE_NONE ? textf("%s", text->str) : NULL;
}

const char *run(const char *sql)
{
    return run_within(&sandbox_limits, ALWAYS_WANTED, NULL, sql);
}
