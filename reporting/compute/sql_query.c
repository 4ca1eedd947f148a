#include "reporting/compute/sql_query.h"

#include <inttypes.h>

#include "reporting/sql/values.h"

/* A query may be named after a table that it reads. Then its result gets the name once it is whole.
 */
#define UNFINISHED "unfinished result"

struct session {
    sqlite3 *db;
    struct sandbox *sandbox;
    const struct sql_limits *limits;
    int64_t output_bytes;
};

static bool copy_row(struct session *session, sqlite3_stmt *select, sqlite3_stmt *insert,
                     struct sc_error *error)
{
    if (!result_row_bind(select, insert, &session->output_bytes, error))
        return false;
    if (session->output_bytes > session->limits->output_bytes)
        return sc_fail(error, SC_CODE_TOO_LARGE,
                       "the results are larger than the limit of %" PRId64 " MiB",
                       session->limits->output_bytes >> 20);
    return tables_insert(insert, error) || sandbox_fail(session->sandbox, error);
}

/* SQLite looks for a name in temp first, so what is not kept can be read like the rest. */
static const char *schema_of(const struct query *query)
{
    return query->keep ? "main" : "temp";
}

static bool fill_result(struct session *session, const struct query *query, const char *table,
                        struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) select = sandbox_prepare(session->sandbox, query->sql, error);
    if (!select)
        return false;
    g_autoptr(GPtrArray) names = result_column_names(select);
    g_autoptr(sqlite3_stmt) insert =
        tables_add_in(session->db, schema_of(query), table, (const char *const *)names->pdata, NULL,
                      names->len, error);
    while (insert && sandbox_next(session->sandbox, select, error)) {
        if (!copy_row(session, select, insert, error))
            return false;
    }
    return error->code == SC_CODE_NONE;
}

static bool is_taken(sqlite3 *db, const char *name)
{
    g_autoptr(sqlite3_stmt) probe =
        tables_prepare(db, &(struct sc_error){0}, "SELECT 1 FROM \"%w\"", name);
    return probe != NULL;
}

/* To rename a table makes SQLite read the whole schema again, so it is done only where it must be.
 */
static bool run_query(struct session *session, const struct query *query, struct sc_error *error)
{
    sqlite3 *db = session->db;
    bool hides = is_taken(db, query->name);
    return (tables_run(db, error, "BEGIN") &&
            fill_result(session, query, hides ? UNFINISHED : query->name, error) &&
            (!hides || tables_run(db, error, "ALTER TABLE %s.\"" UNFINISHED "\" RENAME TO \"%w\"",
                                  schema_of(query), query->name)) &&
            tables_run(db, error, "COMMIT")) ||
           sc_fail_within(error, "query \"%s\"", query->name);
}

bool sql_queries_run(sqlite3 *db, const struct compute_command *command,
                     const struct sql_limits *limits, struct sc_error *error)
{
    g_autoptr(sandbox_t) sandbox =
        sandbox_open(db, command->bindings, &limits->sandbox, ALWAYS_WANTED, error);
    struct session session = {db, sandbox, limits, 0};
    bool going = sandbox != NULL;
    for (size_t i = 0; going && i < command->queries.count; i++)
        going = run_query(&session, &command->queries.each[i], error);
    return going;
}
