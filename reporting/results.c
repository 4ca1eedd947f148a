#include "reporting/results.h"

#include "engine/runtime/page.h"
#include "reporting/artifacts/tables.h"

enum { SWEEP_ROWS_MAX = 8192 };

bool results_recorded(struct db *db, const struct instance *instance)
{
    return db_scalar(db, "SELECT 1 FROM finished_steps WHERE instance = ? AND artifact_name = ?",
                     DB_INT(instance->serial), DB_TEXT(OUTPUT_ARTIFACT));
}

/* ---- Loads that were given up ---- */

void results_sweep_soon(struct reporting *reporting)
{
    service_set_timer(reporting->service, &reporting->sweep, sc_monotonic_ns());
}

void results_sweep(void *context)
{
    struct reporting *reporting = context;
    int64_t instance = db_scalar(reporting->db,
                                 "SELECT instance FROM partial_loads CROSS JOIN instances"
                                 " ON serial = instance WHERE ended_at NOT NULL",
                                 DB_NO_VALUES);
    if (instance == 0)
        return;
    int64_t deleted = db_run(reporting->db,
                             "DELETE FROM result_rows WHERE (instance, table_position, position) IN"
                             " (SELECT instance, table_position, position FROM result_rows"
                             " WHERE instance = ? LIMIT ?)",
                             DB_INT(instance), DB_INT(SWEEP_ROWS_MAX));
    if (deleted < SWEEP_ROWS_MAX)
        db_run(reporting->db, "DELETE FROM partial_loads WHERE instance = ?", DB_INT(instance));
    results_sweep_soon(reporting);
}

bool results_find_current(struct db *db, const char *definition, const char *as_of,
                          struct instance *instance, struct sc_error *error)
{
    return instance_find_current(db, definition, as_of, instance) ||
           sc_fail(error, SC_CODE_NOT_FOUND,
                   "the report %s has no completed instance as of %s with its own parameters; run "
                   "it with `engine-ctl report run %s --as-of %s`",
                   definition, as_of, definition, as_of);
}

/* ---- Reading ---- */

struct results {
    sqlite3 *db;
    GPtrArray *names; /* of the tables, in order, and then NULL */
    unsigned next_table;
    struct result_table table;
    GPtrArray *columns;
    sqlite3_stmt *rows;
    struct sc_error fault;
};

static bool copy_tables(sqlite3 *db, const char *data_dir, int64_t serial, struct sc_error *error)
{
    g_autofree char *escaped = g_uri_escape_string(data_dir, NULL, false);
    if (!tables_run(db, error, "ATTACH 'file:%q/reporting.db?mode=ro&vfs=unix' AS stored", escaped))
        return false;
    g_autoptr(sqlite3_stmt) copies = tables_prepare(
        db, error,
        "SELECT format('CREATE TABLE main.\"%%w\" AS SELECT %%s FROM result_rows WHERE instance ="
        " %%d AND table_position = %%d ORDER BY result_rows.position', name, (SELECT group_concat("
        " format('cells ->> %%d AS \"%%w\"', key, value)) FROM json_each(columns)), instance,"
        " position) FROM result_tables WHERE instance = %lld ORDER BY position",
        (long long)serial);
    bool copied = copies != NULL;
    while (copied && sqlite3_step(copies) == SQLITE_ROW)
        copied = tables_run(db, error, "%s", sqlite3_column_text(copies, 0));
    return copied;
}

static bool list_tables(struct results *results, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) names = tables_prepare(
        results->db, error, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid");
    if (!names)
        return false;
    while (sqlite3_step(names) == SQLITE_ROW)
        g_ptr_array_add(results->names, g_strdup((const char *)sqlite3_column_text(names, 0)));
    return sqlite3_reset(names) == SQLITE_OK || tables_fail(results->db, error);
}

struct results *results_open(const struct reporting *reporting, const struct instance *instance,
                             struct sc_error *error)
{
    g_autoptr(results_t) results = g_new0(struct results, 1);
    results->names = g_ptr_array_new_null_terminated(1, g_free, true);
    results->columns = g_ptr_array_new_null_terminated(1, g_free, true);
    results->db = tables_create(":memory:", error);
    if (results->db &&
        copy_tables(results->db, reporting->host->data_dir, instance->serial, error) &&
        list_tables(results, error))
        return g_steal_pointer(&results);
    return NULL;
}

static bool count_rows(struct results *results)
{
    g_autoptr(sqlite3_stmt) last = tables_prepare(
        results->db, &results->fault, "SELECT max(_rowid_) FROM \"%w\"", results->table.name);
    if (!last)
        return false;
    if (sqlite3_step(last) != SQLITE_ROW)
        return tables_fail(results->db, &results->fault);
    results->table.row_count = sqlite3_column_int64(last, 0);
    return true;
}

const struct result_table *results_next_table(struct results *results)
{
    if (results->next_table >= results->names->len || results->fault.code != SC_CODE_NONE)
        return NULL;
    results->table.name = results->names->pdata[results->next_table++];
    sqlite3_finalize(results->rows);
    results->rows =
        tables_prepare(results->db, &results->fault, "SELECT * FROM \"%w\"", results->table.name);
    if (!results->rows || !count_rows(results))
        return NULL;
    g_ptr_array_set_size(results->columns, 0);
    for (int i = 0; i < sqlite3_column_count(results->rows); i++)
        g_ptr_array_add(results->columns, g_strdup(sqlite3_column_name(results->rows, i)));
    results->table.columns = (const char *const *)results->columns->pdata;
    results->table.column_count = results->columns->len;
    return &results->table;
}

const struct result_table *results_table(struct results *results, const char *name,
                                         struct sc_error *error)
{
    if (g_ptr_array_find_with_equal_func(results->names, name, g_str_equal, &results->next_table)) {
        const struct result_table *table = results_next_table(results);
        return results_finish(results, error) ? table : NULL;
    }
    g_autofree char *names = g_strjoinv(", ", (char **)results->names->pdata);
    if (results->names->len > 0)
        sc_error_set(error, SC_CODE_NOT_FOUND, "the instance has no table \"%s\", only %s", name,
                     names);
    else
        sc_error_set(error, SC_CODE_NOT_FOUND, "the instance has no result tables");
    return NULL;
}

bool results_next_row(struct results *results)
{
    if (!results->rows)
        return false;
    int status = sqlite3_step(results->rows);
    if (status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        tables_fail(results->db, &results->fault);
    /* Another step would begin again. */
    sqlite3_finalize(g_steal_pointer(&results->rows));
    return false;
}

struct db_value results_value(const struct results *results, size_t column)
{
    switch (sqlite3_column_type(results->rows, (int)column)) {
    case SQLITE_INTEGER:
        return DB_INT(sqlite3_column_int64(results->rows, (int)column));
    case SQLITE_FLOAT:
        return DB_REAL(sqlite3_column_double(results->rows, (int)column));
    case SQLITE_TEXT:
        return DB_TEXT((const char *)sqlite3_column_text(results->rows, (int)column));
    default:
        return DB_NULL;
    }
}

bool results_finish(const struct results *results, struct sc_error *error)
{
    if (results->fault.code == SC_CODE_NONE)
        return true;
    *error = results->fault;
    return false;
}

void results_close(struct results *results)
{
    if (!results)
        return;
    sqlite3_finalize(results->rows);
    sqlite3_close(results->db);
    g_ptr_array_unref(results->names);
    g_ptr_array_unref(results->columns);
    g_free(results);
}

/* ---- Pages ---- */

static bool refuse_table(struct request *request, const struct instance *instance, const char *name)
{
    g_auto(db_rows) row = db_query(
        request->db, "SELECT group_concat(name, ', ') FROM result_tables WHERE instance = ?",
        DB_INT(instance->serial));
    const char *names = db_next(&row) ? db_text(&row, 0) : NULL;
    if (names)
        return sc_fail(&request->error, SC_CODE_NOT_FOUND,
                       "table: the instance has no table \"%s\", only %s", name, names);
    return sc_fail(&request->error, SC_CODE_NOT_FOUND,
                   "table: the instance is %s, and has no result tables",
                   sc_word(&sc_report_states, (int)instance->state));
}

static bool add_rows(struct page *page, const struct instance *instance, int64_t table_position,
                     int64_t row_count)
{
    int64_t after = -1;
    if (page->cursor && !g_ascii_string_to_signed(page->cursor, 10, 0, row_count, &after, NULL))
        return page_refuse_cursor(page);
    g_auto(db_rows) rows = db_query(
        page->request->db,
        "SELECT cells, position FROM result_rows WHERE instance = ? AND table_position = ?"
        " AND position > ? AND position < ? ORDER BY position",
        DB_INT(instance->serial), DB_INT(table_position), DB_INT(after), DB_INT(row_count));
    while (db_next(&rows) && page_add(page, cJSON_CreateRaw(db_text(&rows, 0)), db_text(&rows, 1)))
        continue;
    return true;
}

bool results_get(void *context G_GNUC_UNUSED, struct request *request)
{
    const char *id = sc_read_text(&request->reader, "report_instance_id", SC_REQUIRED, sc_id_fault);
    const char *name = sc_read_text(&request->reader, "table", SC_REQUIRED, sc_name_fault);
    struct page page =
        page_open_up_to(request, "rows", SC_REPORT_PAGE_ROWS_MAX, SC_REPORT_PAGE_ROWS_MAX);
    struct instance instance;
    if (!sc_reader_finish(&request->reader) ||
        !instance_get(request->db, id, &instance, &request->error))
        return false;
    g_auto(db_rows) table = db_query(
        request->db,
        "SELECT position, row_count, columns FROM result_tables WHERE instance = ? AND name = ?",
        DB_INT(instance.serial), DB_TEXT(name));
    if (!db_next(&table))
        return refuse_table(request, &instance, name);
    struct sc_span columns = db_span(&table, 2);
    sc_add_json(request->answer, "columns", columns);
    page.room -= MIN(columns.length, page.room);
    return add_rows(&page, &instance, db_int(&table, 0), db_int(&table, 1));
}
