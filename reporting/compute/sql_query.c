#include "reporting/compute/sql_query.h"

#include <inttypes.h>
#include <math.h>

#include "proto/times.h"

/* A result gets its name once it is whole, so a query may be named after a table that it reads. */
#define UNFINISHED "unfinished result"

enum { STEPS_BETWEEN_CLOCK_READS = 10000, VALUE_BYTES_MAX = 16 << 20, NUMBER_BYTES = 8 };

struct session {
    sqlite3 *db;
    const char *as_of;
    const struct sql_limits *limits;
    int64_t deadline_ns, output_bytes;
    bool guarding; /* while SQL that is not ours is compiled or run */
    bool denied;
};

static int authorize(void *context, int action, const char *first G_GNUC_UNUSED,
                     const char *function, const char *schema G_GNUC_UNUSED,
                     const char *view G_GNUC_UNUSED)
{
    static const char *const forbidden[] = {"load_extension", "fts3_tokenizer", NULL};
    struct session *session = context;
    if (!session->guarding || action == SQLITE_SELECT || action == SQLITE_READ ||
        action == SQLITE_RECURSIVE ||
        (action == SQLITE_FUNCTION && !g_strv_contains(forbidden, function)))
        return SQLITE_OK;
    session->denied = true;
    return SQLITE_DENY;
}

static int is_out_of_time(void *context)
{
    const struct session *session = context;
    return sc_monotonic_ns() > session->deadline_ns;
}

static bool confine(struct session *session, struct sc_error *error)
{
    static const char *modules[] = {"json_each", "json_tree", NULL};
    sqlite3 *db = session->db;
    sqlite3_drop_modules(db, modules);
    /* Or a misspelt "name" would be a string, and sum to 0. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, VALUE_BYTES_MAX);
    sqlite3_progress_handler(db, STEPS_BETWEEN_CLOCK_READS, is_out_of_time, session);
    sqlite3_set_authorizer(db, authorize, session);
    /* Their first use looks to the authorizer like a write to the schema. */
    return tables_run(db, error, "SELECT 1 FROM json_each('[]'), json_tree('[]')");
}

static bool refuse_action(struct sc_error *error)
{
    return sc_fail(error, SC_CODE_INVALID,
                   "not authorized: a query is a SELECT that only reads the report's tables");
}

static bool refuse_missing_table(sqlite3 *db, struct sc_error *error)
{
    struct sc_error ignored;
    g_autoptr(sqlite3_stmt) names = tables_prepare(
        db, &ignored,
        "SELECT coalesce(group_concat(name, ', '), 'none') FROM (SELECT DISTINCT name "
        "FROM pragma_table_list WHERE name NOT GLOB 'sqlite_*' ORDER BY name)");
    if (names && sqlite3_step(names) == SQLITE_ROW)
        sc_error_set(error, error->code, "%s (the tables are: %s)", error->message,
                     sqlite3_column_text(names, 0));
    return false;
}

static bool explain_fault(struct session *session, struct sc_error *error)
{
    const struct sql_limits *limits = session->limits;
    if (session->denied)
        return refuse_action(error);
    if (sqlite3_errcode(session->db) == SQLITE_INTERRUPT)
        return sc_fail(error, SC_CODE_TOO_LARGE, "the queries ran past their limit of %s",
                       sc_duration_text(limits->time_ns).text);
    if (sqlite3_errcode(session->db) == SQLITE_NOMEM)
        return sc_fail(error, SC_CODE_TOO_LARGE,
                       "it needs more than the limit of %" PRId64 " MiB of memory",
                       limits->memory_bytes >> 20);
    tables_fail(session->db, error);
    return g_str_has_prefix(error->message, "no such table") &&
           refuse_missing_table(session->db, error);
}

static int compile(struct session *session, const char **sql, sqlite3_stmt **statement)
{
    session->guarding = true;
    int status = sqlite3_prepare_v2(session->db, *sql, -1, statement, sql);
    session->guarding = false;
    return status;
}

static bool bind_parameters(const struct session *session, sqlite3_stmt *select,
                            struct sc_error *error)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(select); i++) {
        const char *name = sqlite3_bind_parameter_name(select, i);
        if (g_strcmp0(name, ":as_of") != 0)
            return sc_fail(error, SC_CODE_INVALID,
                           "unknown parameter %.80s; the only one is :as_of", name ? name : "?");
        sqlite3_bind_text(select, i, session->as_of, -1, SQLITE_STATIC);
    }
    return true;
}

static bool prepare(struct session *session, const char *sql, sqlite3_stmt **select,
                    struct sc_error *error)
{
    if (compile(session, &sql, select) != SQLITE_OK)
        return explain_fault(session, error);
    if (!*select || !sqlite3_stmt_readonly(*select) || sqlite3_stmt_isexplain(*select) ||
        sqlite3_column_count(*select) == 0)
        return refuse_action(error);
    g_autoptr(sqlite3_stmt) second = NULL;
    if (compile(session, &sql, &second) != SQLITE_OK || second)
        return sc_fail(error, SC_CODE_INVALID,
                       "it has more than one statement; give each a query of its own");
    return bind_parameters(session, *select, error);
}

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
            return explain_fault(session, error);
    }
    if (session->output_bytes > session->limits->output_bytes)
        return sc_fail(error, SC_CODE_TOO_LARGE,
                       "the results are larger than the limit of %" PRId64 " MiB",
                       session->limits->output_bytes >> 20);
    return tables_insert(insert, error) || explain_fault(session, error);
}

static bool fill_result(struct session *session, const char *sql, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) select = NULL;
    if (!prepare(session, sql, &select, error))
        return false;
    g_autoptr(GPtrArray) names = name_columns(select);
    g_autoptr(sqlite3_stmt) insert = tables_add(
        session->db, UNFINISHED, (const char *const *)names->pdata, NULL, names->len, error);
    while (insert) {
        session->guarding = true;
        int status = sqlite3_step(select);
        session->guarding = false;
        if (status != SQLITE_ROW)
            return status == SQLITE_DONE || explain_fault(session, error);
        if (!copy_row(session, select, insert, error))
            break;
    }
    return false;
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
    struct session session = {db, command->as_of, limits,
                              .deadline_ns = sc_monotonic_ns() + limits->time_ns};
    bool going = confine(&session, error);
    for (size_t i = 0; going && i < command->computation.query_count; i++)
        going = run_query(&session, &command->computation.queries[i], error);
    sqlite3_set_authorizer(db, NULL, NULL);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    return going;
}
