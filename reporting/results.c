#include "reporting/results.h"

#include <inttypes.h>

#include "engine/runtime/page.h"
#include "reporting/artifacts/tables.h"
#include "reporting/cells.h"
#include "reporting/results_noted.h"

bool results_recorded(struct db *db, const struct instance *instance)
{
    return db_scalar(db, "SELECT 1 FROM finished_steps WHERE instance = ? AND artifact_name = ?",
                     DB_INT(instance->serial), DB_TEXT(OUTPUT_ARTIFACT));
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

static bool list_tables(struct results *results, const char *schema, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) names = tables_prepare(
        results->db, error, "SELECT name FROM %s.sqlite_schema WHERE type = 'table' ORDER BY rowid",
        schema);
    if (!names)
        return false;
    while (sqlite3_step(names) == SQLITE_ROW)
        g_ptr_array_add(results->names, g_strdup((const char *)sqlite3_column_text(names, 0)));
    return sqlite3_reset(names) == SQLITE_OK || tables_fail(results->db, error);
}

static struct results *results_new(void)
{
    struct results *results = g_new0(struct results, 1);
    results->names = g_ptr_array_new_null_terminated(1, g_free, true);
    results->columns = g_ptr_array_new_null_terminated(1, g_free, true);
    return results;
}

struct results *results_open_key(struct artifact_store *store, const char *key,
                                 struct wanted wanted, struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(store, key, wanted, error);
    g_autoptr(results_t) results = results_new();
    results->db = path ? tables_create(":memory:", error) : NULL;
    if (results->db && tables_attach(results->db, path, "results", error) &&
        list_tables(results, "results", error))
        return g_steal_pointer(&results);
    return NULL;
}

struct results *results_open(const struct reporting *reporting, const struct instance *instance,
                             struct wanted wanted, struct sc_error *error)
{
    if (instance->results[0])
        return results_open_key(reporting->store, instance->results, wanted, error);
    g_autoptr(results_t) results = results_new();
    results->db = tables_create(":memory:", error);
    if (results->db && results_copy_noted(reporting, instance, results->db, error) &&
        list_tables(results, "main", error))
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
        tables_prepare(results->db, &results->fault,
                       "SELECT * FROM \"%w\" WHERE _rowid_ > coalesce(?, 0)", results->table.name);
    if (!results->rows || !count_rows(results))
        return NULL;
    g_ptr_array_set_size(results->columns, 0);
    for (int i = 0; i < sqlite3_column_count(results->rows); i++)
        g_ptr_array_add(results->columns, g_strdup(sqlite3_column_name(results->rows, i)));
    results->table.columns = (const char *const *)results->columns->pdata;
    results->table.column_count = results->columns->len;
    return &results->table;
}

static int same_name(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

const struct result_table *results_table(struct results *results, const char *name,
                                         struct sc_error *error)
{
    if (g_ptr_array_find_with_equal_func(results->names, name, same_name, &results->next_table)) {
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

void results_seek(struct results *results, int64_t row)
{
    sqlite3_reset(results->rows);
    sqlite3_bind_int64(results->rows, 1, row);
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
    return cell_of(results->rows, (int)column);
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

static bool add_rows(struct page *page, struct results *results, const struct result_table *table)
{
    int64_t taken = 0;
    if (page->cursor &&
        !g_ascii_string_to_signed(page->cursor, 10, 0, table->row_count, &taken, NULL))
        return page_refuse_cursor(page);
    results_seek(results, taken);
    SC_BUFFER(row);
    for (bool fits = true; fits && results_next_row(results); sc_buffer_clear(&row)) {
        for (size_t i = 0; i < table->column_count; i++) {
            sc_buffer_add_text(&row, i == 0 ? "[" : ",");
            cell_add_json(&row, results_value(results, i));
        }
        sc_buffer_add_text(&row, "]");
        g_autofree char *cursor = g_strdup_printf("%" PRId64, ++taken);
        fits = page_add(page, cJSON_CreateRaw(row.text), cursor);
    }
    return results_finish(results, &page->request->error);
}

bool results_get(void *context, struct request *request)
{
    const char *id = sc_read_text(&request->reader, "report_instance_id", SC_REQUIRED, sc_id_fault);
    const char *name = sc_read_text(&request->reader, "table", SC_REQUIRED, sc_name_fault);
    struct page page =
        page_open_up_to(request, "rows", SC_REPORT_PAGE_ROWS_MAX, SC_REPORT_PAGE_ROWS_MAX);
    struct instance instance;
    if (!sc_reader_finish(&request->reader) ||
        !instance_get(request->db, id, &instance, &request->error))
        return false;
    if (!db_scalar(request->db, "SELECT 1 FROM result_tables WHERE instance = ?",
                   DB_INT(instance.serial)))
        return sc_fail(&request->error, SC_CODE_NOT_FOUND,
                       "table: the instance is %s, and has no result tables",
                       sc_word(&sc_report_states, (int)instance.state));
    const struct reporting *reporting = context;
    g_autoptr(results_t) results =
        results_open(reporting, &instance, wanted_by_host(reporting->host), &request->error);
    const struct result_table *table =
        results ? results_table(results, name, &request->error) : NULL;
    if (!table)
        return sc_fail_within(&request->error, "table");
    cJSON_AddItemToObject(request->answer, "columns",
                          cJSON_CreateStringArray(table->columns, (int)table->column_count));
    page.room -= MIN(request->answer_bytes_max - request_room(request), page.room);
    return add_rows(&page, results, table);
}
