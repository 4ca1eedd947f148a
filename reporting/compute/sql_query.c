#include "reporting/compute/sql_query.h"

#include <inttypes.h>
#include <math.h>

/* A result gets its name once it is whole, so a query may be named after a table that it reads. */
#define UNFINISHED "unfinished result"

enum { NUMBER_BYTES = 8 };

struct session {
    sqlite3 *db;
    struct sandbox *sandbox;
    const struct sql_limits *limits;
    int64_t output_bytes;
};

/* A name that is there already gets _2, _3 and so on. */
static GPtrArray *name_columns(sqlite3_stmt *select)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        const char *given = sqlite3_column_name(select, i);
        g_autofree char *base = g_utf8_make_valid(given ? given : "", -1);
        char *name = g_strdup(base);
        for (int suffix = 2; !g_hash_table_add(taken, g_utf8_casefold(name, -1)); suffix++) {
            g_free(name);
            name = g_strdup_printf("%s_%d", base, suffix);
        }
        g_ptr_array_add(names, name);
    }
    return names;
}

/* What no CSV file or JSON answer could hold. */
static const char *value_fault(sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_BLOB:
        return "a blob; hex() makes text of one";
    case SQLITE_FLOAT:
        return isfinite(sqlite3_value_double(value)) ? NULL : "an infinite number";
    case SQLITE_TEXT: {
        const char *text = (const char *)sqlite3_value_text(value);
        return text && g_utf8_validate_len(text, (gsize)sqlite3_value_bytes(value), NULL)
                   ? NULL
                   : "text that is not UTF-8, or has a NUL";
    }
    default:
        return NULL;
    }
}

static bool copy_row(struct session *session, sqlite3_stmt *select, sqlite3_stmt *insert,
                     struct sc_error *error)
{
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        sqlite3_value *value = sqlite3_column_value(select, i);
        const char *fault = value_fault(value);
        if (fault)
            return sc_fail(error, SC_CODE_INVALID, "column \"%.80s\" holds %s",
                           sqlite3_column_name(select, i), fault);
        bool is_text = sqlite3_value_type(value) == SQLITE_TEXT;
        session->output_bytes += NUMBER_BYTES + (is_text ? sqlite3_value_bytes(value) : 0);
        if (sqlite3_bind_value(insert, i + 1, value) != SQLITE_OK)
            return sandbox_fail(session->sandbox, error);
    }
    if (session->output_bytes > session->limits->output_bytes)
        return sc_fail(error, SC_CODE_TOO_LARGE,
                       "the results are larger than the limit of %" PRId64 " MiB",
                       session->limits->output_bytes >> 20);
    return tables_insert(insert, error) || sandbox_fail(session->sandbox, error);
}

static bool fill_result(struct session *session, const char *sql, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) select = sandbox_prepare(session->sandbox, sql, error);
    if (!select)
        return false;
    g_autoptr(GPtrArray) names = name_columns(select);
    g_autoptr(sqlite3_stmt) insert = tables_add(
        session->db, UNFINISHED, (const char *const *)names->pdata, NULL, names->len, error);
    while (insert && sandbox_next(session->sandbox, select, error)) {
        if (!copy_row(session, select, insert, error))
            return false;
    }
    return error->code == SC_CODE_NONE;
}

static bool run_query(struct session *session, const struct query *query, struct sc_error *error)
{
    return (tables_run(session->db, error, "BEGIN") && fill_result(session, query->sql, error) &&
            tables_run(session->db, error,
                       "ALTER TABLE main.\"" UNFINISHED "\" RENAME TO \"%w\"; COMMIT",
                       query->name)) ||
           sc_fail_within(error, "query \"%s\"", query->name);
}

bool sql_queries_run(sqlite3 *db, const struct compute_command *command,
                     const struct sql_limits *limits, struct sc_error *error)
{
    struct bindings bindings = {command->as_of, NULL};
    g_autoptr(sandbox_t) sandbox =
        sandbox_open(db, bindings, &limits->sandbox, ALWAYS_WANTED, error);
    struct session session = {db, sandbox, limits, 0};
    bool going = sandbox != NULL;
    for (size_t i = 0; going && i < command->computation.query_count; i++)
        going = run_query(&session, &command->computation.queries[i], error);
    return going;
}
