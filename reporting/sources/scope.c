#include "reporting/sources/scope.h"

/* The line break ends a comment. No declared column's name begins with _, as it might be rowid. */
char *scope_query(const struct source *source)
{
    return g_strdup_printf("SELECT * FROM \"%s\" WHERE (%s\n) ORDER BY _rowid_", source->table,
                           source->where);
}

static bool list_has(struct sc_span list, sqlite3_value *value)
{
    const char *text = (const char *)sqlite3_value_text(value);
    for (struct sc_json_walk walk = sc_json_walk(list); text && sc_json_next(&walk);) {
        if (sc_json_kind(walk.value) == SC_JSON_STRING && sc_json_string_is(walk.value, text))
            return true;
    }
    return false;
}

/* has(portfolio_ids, 'PF1', 'PF2'): whether a JSON array of text has any of these. */
static void has(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    struct sc_span list =
        sc_span_of(count < 2 ? NULL : (const char *)sqlite3_value_text(*arguments));
    struct sc_error fault;
    if (!list.text || !sc_json_validate(&list, 1, &fault) || sc_json_kind(list) != SC_JSON_ARRAY) {
        sqlite3_result_error(call, "has() takes a list and values: has(portfolio_ids, 'PF1')", -1);
        return;
    }
    bool found = false;
    for (int i = 1; i < count && !found; i++)
        found = list_has(list, arguments[i]);
    sqlite3_result_int(call, found);
}

static sqlite3_stmt *make_like(sqlite3_stmt *select, sqlite3 *db, const char *table,
                               struct sc_error *error)
{
    size_t count = (size_t)sqlite3_column_count(select);
    g_autofree const char **names = g_new(const char *, count);
    g_autofree const char **types = g_new(const char *, count);
    for (size_t i = 0; i < count; i++) {
        names[i] = sqlite3_column_name(select, (int)i);
        types[i] = sqlite3_column_decltype(select, (int)i);
    }
    return tables_add(db, table, names, types, count, error);
}

/* Gives the number of rows, or -1. */
static int64_t copy_rows(struct sandbox *sandbox, const char *sql, sqlite3 *db, const char *table,
                         struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) select = sandbox_prepare(sandbox, sql, error);
    g_autoptr(sqlite3_stmt) insert = select ? make_like(select, db, table, error) : NULL;
    if (!insert || !tables_run(db, error, "BEGIN"))
        return -1;
    int64_t count = 0;
    for (; sandbox_next(sandbox, select, error); count++) {
        for (int i = 0; i < sqlite3_column_count(select); i++)
            sqlite3_bind_value(insert, i + 1, sqlite3_column_value(select, i));
        if (!tables_insert(insert, error))
            return -1;
    }
    return error->code == SC_CODE_NONE && tables_run(db, error, "COMMIT") ? count : -1;
}

bool scope_apply(const struct source *source, sqlite3 *whole, sqlite3 *db,
                 const struct gathering *gathering, struct gathered *gathered,
                 struct sc_error *error)
{
    sqlite3_create_function(whole, "has", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, has, NULL,
                            NULL);
    g_autoptr(sandbox_t) sandbox = gathering_sandbox(gathering, whole, error);
    g_autofree char *scoped = scope_query(source);
    int64_t kept = sandbox ? copy_rows(sandbox, scoped, db, source->table, error) : -1;
    if (kept < 0)
        return sc_fail_within(error, "where");
    gathered->out_of_scope = gathered->rows - kept;
    gathered->rows = kept;
    g_autofree char *omissions = gathered_omissions_table(source->table);
    g_autofree char *all = g_strdup_printf("SELECT * FROM \"%s\"", omissions);
    return gathered->left_out == 0 || copy_rows(sandbox, all, db, omissions, error) >= 0;
}
