#include "reporting/results_store.h"

#include "reporting/artifacts/tables.h"
#include "reporting/results_noted.h"
#include "reporting/sql/cells.h"

enum { ROWS_BETWEEN_ASKING = 1024 };

static bool copy_rows(struct step *step, struct results *output, size_t width, sqlite3_stmt *insert,
                      int64_t *rows)
{
    for (*rows = 0; results_next_row(output); ++*rows) {
        for (size_t i = 0; i < width; i++)
            cell_bind(insert, (int)i + 1, results_value(output, i));
        if (!tables_insert(insert, &step->error) ||
            (*rows % ROWS_BETWEEN_ASKING == 0 && !still_wanted(step->wanted, &step->error)))
            return false;
    }
    return true;
}

/* The columns have no types, so that SQLite converts no value. */
static bool copy_table(struct step *step, struct results *output, const struct result_table *table,
                       sqlite3 *db, cJSON *description)
{
    struct sc_error *error = &step->error;
    if (sc_name_fault(table->name))
        return sc_fail(error, SC_CODE_INVALID, "its name %s", sc_name_fault(table->name));
    for (size_t i = 0; i < table->column_count; i++) {
        if (g_ascii_strcasecmp(table->columns[i], "_rowid_") == 0)
            return sc_fail(error, SC_CODE_INVALID,
                           "no column may be named _rowid_, which numbers the rows");
    }
    sc_add_text(description, "name", table->name);
    cJSON_AddItemToObject(description, "columns",
                          cJSON_CreateStringArray(table->columns, (int)table->column_count));
    g_autoptr(sqlite3_stmt) insert =
        tables_add(db, table->name, table->columns, NULL, table->column_count, error);
    int64_t rows;
    if (!insert || !copy_rows(step, output, table->column_count, insert, &rows))
        return false;
    sc_add_integer(description, "rows", rows);
    return true;
}

static bool write_file(struct step *step, struct results *output, const char *path, cJSON *tables)
{
    struct sc_error *error = &step->error;
    g_autoptr(sqlite3) db = tables_create(path, error);
    if (!db || !tables_run(db, error, "PRAGMA user_version = 1; BEGIN"))
        return false;
    for (const struct result_table *table; (table = results_next_table(output));) {
        if (!copy_table(step, output, table, db, sc_add_object_item(tables)))
            return sc_fail_within(error, "the result table %.80s", table->name);
    }
    return results_finish(output, error) &&
           results_copy_noted(step->reporting, &step->instance, db, error) &&
           tables_run(db, error, "COMMIT");
}

bool results_store(struct step *step, struct results *output, struct stored_results *stored)
{
    struct artifact_store *store = step->reporting->store;
    g_autoptr(scratch_t) scratch = artifact_scratch(store, &step->error);
    if (!scratch)
        return false;
    const char *path = scratch_path(scratch, "results.sqlite");
    cJSON *tables = cJSON_CreateArray();
    bool written = write_file(step, output, path, tables);
    g_autofree char *text = sc_json_finish(tables);
    stored->tables = sc_arena_copy(&step->arena, sc_span_of(text));
    return written && artifact_put(store, path, step->wanted, &stored->artifact, &step->error);
}

void results_record(struct db *db, const struct instance *instance,
                    const struct stored_results *stored)
{
    db_run(db, "UPDATE instances SET results = ? WHERE serial = ?", DB_TEXT(stored->artifact.key),
           DB_INT(instance->serial));
    db_run(db,
           "INSERT INTO result_tables SELECT ?, key, value ->> 'name', value -> 'columns',"
           " value ->> 'rows' FROM json_each(?)",
           DB_INT(instance->serial), DB_TEXT(stored->tables));
}
