/* A user's SELECT over a report's result tables, on the current instance of every date. */
#include "reporting/catalogue.h"
#include "reporting/inquiries/dated.h"
#include "reporting/inquiries/inquiries.h"
#include "reporting/overrides.h"
#include "reporting/sql/cells.h"

#define INSTANCES_TABLE "report_instances"
#define OF_QUESTION " WHERE definition = ? AND overrides = ?"

struct question {
    const struct inquiry *inquiry;
    const char *definition, *sql;
    struct settled_parameters parameters;
    const char *newest_as_of;
    const char *instances; /* a JSON array of rows */
    GHashTable *tables;    /* from a name in lower case to its struct dated */
};

/* ---- What there is ---- */

static bool settle_parameters(struct question *question, struct sc_span given)
{
    struct request *request = question->inquiry->request;
    return catalogue_settle(request->db, question->definition, given, &request->arena,
                            &question->parameters, &request->error);
}

static bool find_instances(struct question *question)
{
    struct request *request = question->inquiry->request;
    g_auto(db_rows) row =
        db_query(request->db,
                 "SELECT max(as_of), json_group_array(json_array(as_of, id, version, state))"
                 " FROM current_instances" OF_QUESTION,
                 DB_TEXT(question->definition), DB_TEXT(question->parameters.overrides));
    if (!db_next(&row) || !db_text(&row, 0))
        return sc_fail(&request->error, SC_CODE_NOT_FOUND,
                       "definition: the report %s has no completed instance%s",
                       question->definition,
                       g_str_equal(question->parameters.all, "{}") ? "" : " with those parameters");
    question->newest_as_of = sc_arena_copy(&request->arena, db_span(&row, 0));
    question->instances = sc_arena_copy(&request->arena, db_span(&row, 1));
    return true;
}

static struct dated *table_named(struct question *question, const char *name)
{
    g_autofree char *folded = g_ascii_strdown(name, -1);
    struct dated *dated = g_hash_table_lookup(question->tables, folded);
    if (!dated) {
        dated = dated_new(name, question->inquiry->reporting->store, question->inquiry->wanted);
        g_hash_table_insert(question->tables, g_steal_pointer(&folded), dated);
    }
    return dated;
}

#define FROM_TABLES                                                                                \
    " FROM current_instances CROSS JOIN result_tables ON instance = serial AND results NOT NULL"

/* The newest date decides the order of the columns. */
static void find_tables(struct question *question)
{
    struct db *db = question->inquiry->request->db;
    struct db_value definition = DB_TEXT(question->definition);
    struct db_value overrides = DB_TEXT(question->parameters.overrides);
    g_auto(db_rows) columns = db_query(
        db,
        "SELECT name, value FROM (SELECT name, columns, max(as_of) AS newest" FROM_TABLES
            OF_QUESTION " GROUP BY name, columns), json_each(columns) ORDER BY newest DESC, key",
        definition, overrides);
    while (db_next(&columns))
        dated_add_column(table_named(question, db_text(&columns, 0)), db_text(&columns, 1));
    g_auto(db_rows) dates =
        db_query(db, "SELECT name, as_of, results" FROM_TABLES OF_QUESTION " ORDER BY as_of",
                 definition, overrides);
    while (db_next(&dates))
        dated_add_date(table_named(question, db_text(&dates, 0)), db_text(&dates, 1),
                       db_text(&dates, 2));
}

static bool survey(struct question *question, struct sc_span parameters)
{
    struct request *request = question->inquiry->request;
    db_begin(request->db);
    bool found = settle_parameters(question, parameters) && find_instances(question);
    if (found)
        find_tables(question);
    return db_commit(request->db, &request->error) && found;
}

/* ---- The answer ---- */

static bool install_tables(const struct question *question, sqlite3 *db, struct sc_error *error)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, question->tables);
    for (void *dated; g_hash_table_iter_next(&each, NULL, &dated);) {
        if (!dated_install(dated, db, error))
            return false;
    }
    return tables_run(db, error,
                      "CREATE TABLE IF NOT EXISTS " INSTANCES_TABLE " AS SELECT"
                      " CAST(value ->> 0 AS TEXT) AS as_of, value ->> 1 AS report_instance_id,"
                      " value ->> 2 AS version, value ->> 3 AS state FROM json_each(%Q) ORDER BY 1",
                      question->instances);
}

static bool run(const struct question *question, struct sandbox *sandbox, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) select = sandbox_prepare(sandbox, question->sql, error);
    if (!select)
        return false;
    cJSON *columns = cJSON_AddArrayToObject(question->inquiry->request->answer, "columns");
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        g_autofree char *name = arithmetic_column_name(select, i);
        cJSON_AddItemToArray(columns, cJSON_CreateString(name));
    }
    SC_BUFFER(row);
    while (sandbox_next(sandbox, select, error)) {
        sc_buffer_clear(&row);
        if (!row_add_json(&row, select, error) ||
            !spool_add(question->inquiry->spool, sc_buffer_span(&row), error))
            return false;
    }
    return error->code == SC_CODE_NONE;
}

static void free_table(void *dated)
{
    dated_free(dated);
}

bool query_results(const struct inquiry *inquiry)
{
    struct sc_reader *body = &inquiry->request->reader;
    struct sc_error *error = &inquiry->request->error;
    g_autoptr(GHashTable) tables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_table);
    struct question question = {.inquiry = inquiry, .tables = tables};
    question.definition = sc_read_text(body, "definition", SC_REQUIRED, sc_name_fault);
    question.sql = sc_read_text(body, "sql", SC_REQUIRED, NULL);
    struct sc_span parameters = sc_read_value(body, "parameters", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!sc_reader_finish(body) || !survey(&question, parameters))
        return false;

    struct bindings bindings = {question.newest_as_of, question.parameters.all};
    g_autoptr(sqlite3) db = tables_create(":memory:", error);
    g_autoptr(sandbox_t) sandbox =
        db ? sandbox_open(db, bindings, &inquiry_limits, inquiry->wanted, error) : NULL;
    return sandbox && install_tables(&question, db, error) &&
           (run(&question, sandbox, error) || sc_fail_within(error, "sql"));
}
