#include "reporting/sql/sandbox.h"

#include <inttypes.h>

#include "proto/times.h"
#include "reporting/sql/aggregates.h"
#include "reporting/sql/ration.h"

#define NO_SUCH_COLUMN "no such column: "

enum { STEPS_BETWEEN_CHECKS = 2000, VALUE_BYTES_MAX = 16 << 20 };

const struct sandbox_limits sandbox_limits = {10 * SC_MINUTE, INT64_C(1) << 30};

struct sandbox {
    sqlite3 *db;
    struct bindings bindings;
    const struct sandbox_limits *limits;
    struct wanted wanted;
    int64_t deadline_ns, memory_ceiling;
    bool guarding;          /* while SQL that is not ours is compiled or run */
    struct sc_error reason; /* for which we stopped SQLite */
    sandbox_watcher *watcher;
    void *watch_context;
};

static bool refuse_action(struct sc_error *error)
{
    return sc_fail(error, SC_CODE_INVALID,
                   "not authorized: a query is a SELECT that only reads the report's tables");
}

static bool refuse_memory(const struct sandbox *sandbox, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_TOO_LARGE,
                   "it needs more than the limit of %" PRId64 " MiB of memory",
                   sandbox->limits->memory_bytes >> 20);
}

static int authorize(void *context, int action, const char *table, const char *name,
                     const char *schema G_GNUC_UNUSED, const char *view G_GNUC_UNUSED)
{
    static const char *const forbidden[] = {"load_extension", "fts3_tokenizer", NULL};
    struct sandbox *sandbox = context;
    if (sandbox->guarding && sandbox->watcher &&
        (action == SQLITE_READ || action == SQLITE_FUNCTION) &&
        sandbox->watcher(sandbox->watch_context, table, name))
        return SQLITE_IGNORE;
    if (!sandbox->guarding || action == SQLITE_SELECT || action == SQLITE_READ ||
        action == SQLITE_RECURSIVE ||
        (action == SQLITE_FUNCTION && !g_strv_contains(forbidden, name)))
        return SQLITE_OK;
    refuse_action(&sandbox->reason);
    return SQLITE_DENY;
}

static bool may_go_on(struct sandbox *sandbox)
{
    if (sc_monotonic_ns() > sandbox->deadline_ns)
        return sc_fail(&sandbox->reason, SC_CODE_TOO_LARGE,
                       "the queries ran past their limit of %s",
                       sc_duration_text(sandbox->limits->time_ns).text);
    if (sqlite3_memory_used() > sandbox->memory_ceiling)
        return refuse_memory(sandbox, &sandbox->reason);
    return still_wanted(sandbox->wanted, &sandbox->reason);
}

static int must_stop(void *sandbox)
{
    return !may_go_on(sandbox);
}

struct sandbox *sandbox_open(sqlite3 *db, struct bindings bindings,
                             const struct sandbox_limits *limits, struct wanted wanted,
                             struct sc_error *error)
{
    static const char *modules[] = {"json_each", "json_tree", NULL};
    sqlite3_drop_modules(db, modules);
    /* Or a misspelt "name" would be a string, and sum to 0. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, VALUE_BYTES_MAX);
    /* The first use of these two looks to the authorizer like a write to the schema. */
    if (!tables_run(db, error, "SELECT 1 FROM json_each('[]'), json_tree('[]')") ||
        !arithmetic_install(db, error) || !sums_install(db, error) || !moments_install(db, error) ||
        !percentiles_install(db, error))
        return NULL;

    struct sandbox *sandbox = g_new(struct sandbox, 1);
    *sandbox = (struct sandbox){db,
                                bindings,
                                limits,
                                wanted,
                                .deadline_ns = sc_monotonic_ns() + limits->time_ns,
                                .memory_ceiling = sqlite3_memory_used() + limits->memory_bytes};
    sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, must_stop, sandbox);
    sqlite3_set_authorizer(db, authorize, sandbox);
    return sandbox;
}

void sandbox_close(struct sandbox *sandbox)
{
    if (!sandbox)
        return;
    sqlite3_set_authorizer(sandbox->db, NULL, NULL);
    sqlite3_progress_handler(sandbox->db, 0, NULL, NULL);
    g_free(sandbox);
}

void sandbox_watch(struct sandbox *sandbox, sandbox_watcher *watcher, void *context)
{
    sandbox->watcher = watcher;
    sandbox->watch_context = context;
}

static void name_the_tables(sqlite3 *db, struct sc_error *error)
{
    struct sc_error ignored;
    g_autoptr(sqlite3_stmt) names = tables_prepare(
        db, &ignored,
        "SELECT coalesce(group_concat(name, ', '), 'none') FROM (SELECT DISTINCT name "
        "FROM pragma_table_list WHERE name NOT GLOB 'sqlite_*' ORDER BY name)");
    if (names && sqlite3_step(names) == SQLITE_ROW)
        sc_error_set(error, error->code, "%s (the tables are: %s)", error->message,
                     sqlite3_column_text(names, 0));
}

/* Of the tables that the SQL mentions, since a column's name in SQL is not its heading in a file.
 */
static void name_the_columns(sqlite3 *db, const char *sql, struct sc_error *error)
{
    g_autofree char *quoted = g_strdup_printf("\"%s\"", error->message + strlen(NO_SUCH_COLUMN));
    g_autoptr(sqlite3_stmt) names = tables_prepare(
        db, &(struct sc_error){0},
        "SELECT group_concat(listed, '; ') FROM (SELECT DISTINCT t.name || ' has ' || "
        "(SELECT group_concat(name, ', ') FROM pragma_table_info(t.name)) AS listed "
        "FROM pragma_table_list t WHERE t.type != 'virtual' AND instr(lower(%Q), lower(t.name)) "
        "ORDER BY t.name)",
        sql);
    if (names && sqlite3_step(names) == SQLITE_ROW && sqlite3_column_text(names, 0))
        sc_error_set(error, error->code, "%s (%s%s)", error->message,
                     strstr(sql, quoted) ? "double quotes mean a name, and single ones a text; "
                                         : "",
                     sqlite3_column_text(names, 0));
}

bool sandbox_fail(struct sandbox *sandbox, struct sc_error *error)
{
    if (sandbox->reason.code != SC_CODE_NONE) {
        *error = sandbox->reason;
        sandbox->reason.code = SC_CODE_NONE;
        return false;
    }
    if (sqlite3_errcode(sandbox->db) == SQLITE_NOMEM)
        return refuse_memory(sandbox, error);
    if (sqlite3_errcode(sandbox->db) == SQLITE_TOOBIG)
        return sc_fail(error, SC_CODE_TOO_LARGE, "a value or a row is past the limit of %d MiB",
                       VALUE_BYTES_MAX >> 20);
    tables_fail(sandbox->db, error);
    if (g_str_has_prefix(error->message, "no such table"))
        name_the_tables(sandbox->db, error);
    else if (g_str_has_prefix(error->message, "no such function"))
        sc_error_set(error, error->code,
                     "%s (beside SQLite's own there are aggregates such as percentile_cont, "
                     "percentile_disc, median, stddev, variance and corr)",
                     error->message);
    return false;
}

/* Whether more than space, comments and semicolons is left. */
static bool has_statement(sqlite3 *db, const char *rest)
{
    g_autoptr(sqlite3_stmt) next = NULL;
    return sqlite3_prepare_v2(db, rest, -1, &next, NULL) != SQLITE_OK || next;
}

static bool refuse_second(struct sc_error *error)
{
    return sc_fail(error, SC_CODE_INVALID,
                   "it has more than one statement; give each a query of its own");
}

static void refuse_compiling(struct sandbox *sandbox, const char *sql, struct sc_error *error)
{
    sandbox_fail(sandbox, error);
    if (g_str_has_prefix(error->message, NO_SUCH_COLUMN))
        name_the_columns(sandbox->db, sql, error);
}

static bool only_reads(sqlite3_stmt *statement)
{
    return statement && sqlite3_stmt_readonly(statement) && !sqlite3_stmt_isexplain(statement);
}

sqlite3_stmt *sandbox_prepare_as_written(struct sandbox *sandbox, const char *sql,
                                         struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) select = NULL;
    sandbox->guarding = true;
    const char *rest;
    int status = sqlite3_prepare_v2(sandbox->db, sql, -1, &select, &rest);
    bool has_second = status == SQLITE_OK && has_statement(sandbox->db, rest);
    sandbox->guarding = false;
    if (status != SQLITE_OK)
        refuse_compiling(sandbox, sql, error);
    else if (!only_reads(select) || sqlite3_column_count(select) == 0)
        refuse_action(error);
    else if (has_second)
        refuse_second(error);
    else if (bindings_apply(sandbox->bindings, select, error))
        return g_steal_pointer(&select);
    return NULL;
}

/* Faults are told of the user's own text, so that is compiled first. */
sqlite3_stmt *sandbox_prepare(struct sandbox *sandbox, const char *sql, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) written = sandbox_prepare_as_written(sandbox, sql, error);
    g_autofree char *guarded = written ? arithmetic_guard(sql, sandbox->bindings.parameters) : NULL;
    if (!guarded || g_str_equal(guarded, sql))
        return g_steal_pointer(&written);
    sqlite3_stmt *select = sandbox_prepare_as_written(sandbox, guarded, error);
    if (!select && error->code == SC_CODE_INVALID)
        sc_error_set(error, error->code,
                     "its arithmetic cannot be checked for text (%s); name each computed column "
                     "with AS, quote names that are keywords, and nest less deeply",
                     error->message);
    return select;
}

bool sandbox_next(struct sandbox *sandbox, sqlite3_stmt *select, struct sc_error *error)
{
    sandbox->guarding = true;
    ration_begin(sandbox->memory_ceiling - sqlite3_memory_used());
    int status = sqlite3_step(select);
    sandbox->guarding = false;
    if (!ration_end())
        return refuse_memory(sandbox, error);
    error->code = SC_CODE_NONE;
    return status == SQLITE_ROW || (status != SQLITE_DONE && sandbox_fail(sandbox, error));
}

/* A SELECT that is ignored is parsed, but none of its names is looked up. */
static int only_parse(void *context G_GNUC_UNUSED, int action, const char *first G_GNUC_UNUSED,
                      const char *second G_GNUC_UNUSED, const char *schema G_GNUC_UNUSED,
                      const char *view G_GNUC_UNUSED)
{
    return action == SQLITE_SELECT ? SQLITE_IGNORE : SQLITE_DENY;
}

static bool refuse_syntax(sqlite3 *db, const char *sql, struct sc_error *error)
{
    if (sqlite3_errcode(db) == SQLITE_AUTH || g_str_has_prefix(sqlite3_errmsg(db), "no such "))
        return refuse_action(error);
    tables_fail(db, error);
    int offset = sqlite3_error_offset(db), line = 1;
    for (int i = 0; i < offset; i++)
        line += sql[i] == '\n';
    return offset >= 0 && strchr(sql, '\n') && sc_fail_within(error, "line %d", line);
}

bool sandbox_check(const char *sql, const struct parameters *declared, struct sc_error *error)
{
    g_autoptr(sqlite3) db = tables_create(":memory:", error);
    if (!db)
        return false;
    sqlite3_set_authorizer(db, only_parse, NULL);
    g_autoptr(sqlite3_stmt) select = NULL;
    const char *rest;
    if (sqlite3_prepare_v2(db, sql, -1, &select, &rest) != SQLITE_OK)
        return refuse_syntax(db, sql, error);
    if (!select)
        return sc_fail(error, SC_CODE_INVALID, "it holds no statement; a query is a SELECT");
    if (!only_reads(select))
        return refuse_action(error);
    return has_statement(db, rest) ? refuse_second(error)
                                   : parameters_cover(declared, select, error);
}
