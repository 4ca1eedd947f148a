#include "reporting/sql/results_reader.h"

#include "reporting/sql/cells.h"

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

struct results *results_of(sqlite3 *db, const char *schema, struct sc_error *error)
{
    g_autoptr(results_t) results = g_new0(struct results, 1);
    results->db = db;
    results->names = g_ptr_array_new_null_terminated(1, g_free, true);
    results->columns = g_ptr_array_new_null_terminated(1, g_free, true);
    return list_tables(results, schema, error) ? g_steal_pointer(&results) : NULL;
}

struct results *results_open_file(const char *path, struct sc_error *error)
{
    g_autoptr(sqlite3) db = tables_create(":memory:", error);
    return db && tables_attach(db, path, "results", error)
               ? results_of(g_steal_pointer(&db), "results", error)
               : NULL;
}

struct results *results_open_key(struct artifact_store *store, const char *key,
                                 struct wanted wanted, struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(store, key, wanted, error);
    return path ? results_open_file(path, error) : NULL;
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

void results_add_row(const struct results *results, struct sc_buffer *json)
{
    for (size_t i = 0; i < results->table.column_count; i++) {
        sc_buffer_add_text(json, i == 0 ? "[" : ",");
        cell_add_json(json, results_value(results, i));
    }
    sc_buffer_add_text(json, "]");
    if (json->failed)
        g_error("out of memory");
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
