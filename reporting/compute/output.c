#include "reporting/compute/output.h"

#include "reporting/artifacts/tables.h"
#include "reporting/artifacts/tarball.h"

enum { ROWS_BETWEEN_ASKING = 1024 };

struct output {
    struct scratch *scratch;
    struct wanted wanted;
    sqlite3 *db;
    sqlite3_stmt *names, *rows;
    struct output_table table;
    struct output_column *columns;
    GPtrArray *column_names;
    int64_t rows_read;
    struct sc_error fault;
};

static bool open_results(struct output *output, const char *path, struct sc_error *error)
{
    if (!tarball_unpack(path, OUTPUT_TOP, output->scratch, output->wanted, error))
        return false;
    output->db = tables_create(":memory:", error);
    if (!output->db ||
        !tables_attach(output->db, scratch_path(output->scratch, OUTPUT_RESULTS), "results", error))
        return false;
    output->names = tables_prepare(
        output->db, error,
        "SELECT name FROM results.sqlite_schema WHERE type = 'table' ORDER BY rowid");
    return output->names != NULL;
}

struct output *output_open(struct artifact_store *store, const char *key, struct wanted wanted,
                           struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(store, key, wanted, error);
    if (!path)
        return NULL;
    g_autoptr(output_t) output = g_new0(struct output, 1);
    output->wanted = wanted;
    output->column_names = g_ptr_array_new_with_free_func(g_free);
    output->scratch = artifact_scratch(store, error);
    if (output->scratch && open_results(output, path, error))
        return g_steal_pointer(&output);
    sc_error_prefix(error, "output %s", key);
    return NULL;
}

/* Finalises the statement at its end, where another step would begin it again. */
static bool step(struct output *output, sqlite3_stmt **statement)
{
    if (!*statement || output->fault.code != SC_CODE_NONE)
        return false;
    int status = sqlite3_step(*statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        tables_fail(output->db, &output->fault);
    if (status != SQLITE_ROW)
        sqlite3_finalize(g_steal_pointer(statement));
    return status == SQLITE_ROW;
}

bool output_next_row(struct output *output)
{
    if (output->rows_read++ % ROWS_BETWEEN_ASKING == 0 &&
        !still_wanted(output->wanted, &output->fault))
        return false;
    return step(output, &output->rows);
}

static bool begin_rows(struct output *output)
{
    sqlite3_finalize(output->rows);
    output->rows = tables_prepare(output->db, &output->fault, "SELECT * FROM results.\"%w\"",
                                  output->table.name);
    return output->rows != NULL;
}

/* SQL gives types to values, not to a query's columns, so only a pass over the rows tells. */
static bool survey(struct output *output)
{
    size_t count = (size_t)sqlite3_column_count(output->rows);
    g_autofree bool *has_text = g_new0(bool, count);
    g_autofree bool *has_number = g_new0(bool, count);
    for (output->table.row_count = 0; output_next_row(output); output->table.row_count++) {
        for (size_t i = 0; i < count; i++) {
            int type = sqlite3_column_type(output->rows, (int)i);
            has_text[i] |= type == SQLITE_TEXT;
            has_number[i] |= type == SQLITE_INTEGER || type == SQLITE_FLOAT;
        }
    }
    if (output->fault.code != SC_CODE_NONE || !begin_rows(output))
        return false;
    output->columns = g_renew(struct output_column, output->columns, count);
    g_ptr_array_set_size(output->column_names, 0);
    for (size_t i = 0; i < count; i++) {
        char *name = g_strdup(sqlite3_column_name(output->rows, (int)i));
        g_ptr_array_add(output->column_names, name);
        output->columns[i] = (struct output_column){
            name, has_number[i] && !has_text[i] ? COLUMN_NUMBER : COLUMN_TEXT};
    }
    output->table.columns = output->columns;
    output->table.column_count = count;
    return true;
}

const struct output_table *output_next_table(struct output *output)
{
    if (!step(output, &output->names))
        return NULL;
    output->table.name = (const char *)sqlite3_column_text(output->names, 0);
    if (sc_name_fault(output->table.name)) {
        sc_error_set(&output->fault, SC_CODE_INVALID, "the name of the result table \"%.80s\" %s",
                     output->table.name, sc_name_fault(output->table.name));
        return NULL;
    }
    return begin_rows(output) && survey(output) ? &output->table : NULL;
}

struct db_value output_value(const struct output *output, size_t column)
{
    switch (sqlite3_column_type(output->rows, (int)column)) {
    case SQLITE_INTEGER:
        return DB_INT(sqlite3_column_int64(output->rows, (int)column));
    case SQLITE_FLOAT:
        return DB_REAL(sqlite3_column_double(output->rows, (int)column));
    case SQLITE_TEXT:
        return DB_TEXT((const char *)sqlite3_column_text(output->rows, (int)column));
    default:
        return DB_NULL;
    }
}

bool output_finish(const struct output *output, struct sc_error *error)
{
    if (output->fault.code == SC_CODE_NONE)
        return true;
    *error = output->fault;
    return false;
}

void output_close(struct output *output)
{
    if (!output)
        return;
    sqlite3_finalize(output->rows);
    sqlite3_finalize(output->names);
    sqlite3_close(output->db);
    scratch_free(output->scratch);
    g_ptr_array_unref(output->column_names);
    g_free(output->columns);
    g_free(output);
}
