#include "reporting/compute/join_table.h"
#include "reporting/compute/queries.h"
#include "reporting/sources/inputs.h"
#include "reporting/sql/values.h"

#define WORKUNIT_COLUMN "workunit"

enum { ROWS_BETWEEN_ASKING = 1024, TABLES_MAX = 1000 };

static void free_column(void *argument)
{
    struct join_column *column = argument;
    g_free(column->name);
    g_free(column->bad_number);
    g_free(column);
}

static void free_table(void *argument)
{
    struct join_table *table = argument;
    g_ptr_array_unref(table->columns);
    g_free(table->name);
    g_free(table);
}

struct join *join_new(struct scratch *folder, struct join_settings settings, struct wanted wanted,
                      struct sc_error *error)
{
    g_autoptr(join_t) join = g_new(struct join, 1);
    *join = (struct join){settings, wanted, scratch_path(folder, "waiting.sqlite"),
                          .tables = g_ptr_array_new_with_free_func(free_table)};
    join->db = tables_create(join->path, error);
    return join->db && tables_run(join->db, error, "BEGIN") ? g_steal_pointer(&join) : NULL;
}

void join_free(struct join *join)
{
    if (!join)
        return;
    sqlite3_close(join->db);
    g_ptr_array_unref(join->tables);
    g_free(join);
}

void join_begin_workunit(struct join *join)
{
    join->workunit++;
}

/* ---- Parts ---- */

static gboolean is_table(const void *table, const void *name)
{
    return g_ascii_strcasecmp(((const struct join_table *)table)->name, name) == 0;
}

static gboolean is_column(const void *column, const void *name)
{
    return g_ascii_strcasecmp(((const struct join_column *)column)->name, name) == 0;
}

static struct join_table *table_named(struct join *join, const char *name, struct sc_error *error)
{
    guint at;
    if (g_ptr_array_find_with_equal_func(join->tables, name, is_table, &at))
        return join->tables->pdata[at];
    if (table_names_fault(name)) {
        sc_error_set(error, SC_CODE_INVALID, "\"%.80s\" cannot be a result: tables %s", name,
                     table_names_fault(name));
        return NULL;
    }
    if (!result_name_check(name, error))
        return NULL;
    if (join->tables->len == TABLES_MAX) {
        sc_error_set(error, SC_CODE_TOO_LARGE, "there are more than %d tables", TABLES_MAX);
        return NULL;
    }
    struct join_table *table = g_new(struct join_table, 1);
    *table = (struct join_table){g_strdup(name), g_ptr_array_new_with_free_func(free_column), 0, 0};
    g_ptr_array_add(join->tables, table);
    return table;
}

/* Says at which place the table has it. */
static guint column_named(struct join_table *table, const char *name)
{
    guint at = table->columns->len;
    if (!g_ptr_array_find_with_equal_func(table->columns, name, is_column, &at)) {
        struct join_column *column = g_new0(struct join_column, 1);
        column->name = g_strdup(name);
        g_ptr_array_add(table->columns, column);
    }
    return at;
}

/* Makes room for the columns from `first` on. */
static bool widen(struct join *join, const struct join_table *table, guint first,
                  struct sc_error *error)
{
    if (table->columns->len > SOURCE_COLUMNS_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE, "it has more than %d columns", SOURCE_COLUMNS_MAX);
    if (first == 0) {
        g_autoptr(GString) columns = g_string_new(WORKUNIT_COLUMN);
        for (guint i = 0; i < table->columns->len; i++)
            g_string_append_printf(columns, ", c%u", i);
        return tables_run(join->db, error, "CREATE TABLE \"%w\" (%s)", table->name, columns->str);
    }
    for (guint i = first; i < table->columns->len; i++) {
        if (!tables_run(join->db, error, "ALTER TABLE \"%w\" ADD COLUMN c%u", table->name, i))
            return false;
    }
    return true;
}

bool join_part_open(struct join_part *part, struct join *join, const char *name,
                    const GPtrArray *names, struct sc_error *error)
{
    struct join_table *table = table_named(join, name, error);
    *part = (struct join_part){join, table, g_ptr_array_new(), NULL};
    if (!table)
        return false;
    if (table->last_workunit == join->workunit)
        return sc_fail(error, SC_CODE_INVALID, "another file gives the table %s too", name);
    table->last_workunit = join->workunit;
    table->workunits++;

    guint known = table->columns->len;
    g_autoptr(GString) columns = g_string_new("");
    g_autoptr(GString) values = g_string_new("");
    for (guint i = 0; i < names->len; i++) {
        guint at = column_named(table, names->pdata[i]);
        g_ptr_array_add(part->columns, table->columns->pdata[at]);
        g_string_append_printf(columns, ", c%u", at);
        g_string_append(values, ", ?");
    }
    if (widen(join, table, known, error))
        part->insert = tables_prepare(join->db, error,
                                      "INSERT INTO \"%w\" (" WORKUNIT_COLUMN "%s) VALUES (%d%s)",
                                      table->name, columns->str, join->workunit, values->str);
    return part->insert != NULL;
}

bool join_part_insert(struct join_part *part, struct sc_error *error)
{
    return tables_insert(part->insert, error) && (++part->join->rows % ROWS_BETWEEN_ASKING != 0 ||
                                                  still_wanted(part->join->wanted, error));
}

void join_part_clear(struct join_part *part)
{
    sqlite3_finalize(part->insert);
    if (part->columns)
        g_ptr_array_unref(part->columns);
}

/* ---- SQLite files ---- */

static bool add_table(struct join *join, sqlite3 *db, const char *table, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) rows = tables_prepare(db, error, "SELECT * FROM part.\"%w\"", table);
    if (!rows)
        return false;
    g_autoptr(GPtrArray) names = result_column_names(rows);
    g_auto(join_part) part = {0};
    if (!join_part_open(&part, join, table, names, error))
        return false;
    for (guint i = 0; i < names->len; i++)
        ((struct join_column *)part.columns->pdata[i])->is_typed = true;
    int status;
    while ((status = sqlite3_step(rows)) == SQLITE_ROW) {
        if (!result_row_bind(rows, part.insert, NULL, error) || !join_part_insert(&part, error))
            return sc_fail_within(error, "table %s", table);
    }
    return status == SQLITE_DONE || tables_fail(db, error);
}

bool join_add_sqlite(struct join *join, const char *path, struct sc_error *error)
{
    g_autoptr(sqlite3) db = tables_create(":memory:", error);
    if (!db || !tables_attach(db, path, "part", error))
        return false;
    g_autoptr(sqlite3_stmt) tables =
        tables_prepare(db, error,
                       "SELECT name FROM part.sqlite_schema"
                       " WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY rowid");
    if (!tables)
        return false;
    int status;
    while ((status = sqlite3_step(tables)) == SQLITE_ROW) {
        if (!add_table(join, db, (const char *)sqlite3_column_text(tables, 0), error))
            return false;
    }
    return status == SQLITE_DONE || tables_fail(db, error);
}

/* ---- The end ---- */

/* SQLite's own conversion is not always to the nearest double. */
static void to_number(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const char *text = (const char *)sqlite3_value_text(values[0]);
    if (text && join_cell_kind(text) == CELL_NUMBER)
        sqlite3_result_double(context, g_ascii_strtod(text, NULL));
}

static bool holds_numbers(const struct join *join, const struct join_column *column)
{
    return !column->is_typed && !column->has_text && column->has_number &&
           !g_hash_table_contains(join->settings.text_columns, column->name);
}

static bool write_table(const struct join *join, sqlite3 *db, const struct join_table *table,
                        struct sc_error *error)
{
    if (table->workunits < join->workunit)
        return sc_fail(error, SC_CODE_INVALID, "only %d of the %d workunits left the table %s",
                       table->workunits, join->workunit, table->name);
    g_autoptr(GString) values = g_string_new("");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    for (guint i = 0; i < table->columns->len; i++) {
        const struct join_column *column = table->columns->pdata[i];
        bool numeric = holds_numbers(join, column);
        if (numeric && column->bad_number)
            return sc_fail(error, SC_CODE_INVALID, "%s", column->bad_number);
        g_string_append_printf(values, numeric ? "%snumber(c%u)" : "%sc%u", i ? ", " : "", i);
        g_ptr_array_add(names, column->name);
        g_ptr_array_add(types, (char *)(numeric ? "REAL" : column->is_typed ? "" : "TEXT"));
    }
    if (join->settings.numbers_workunits &&
        !g_ptr_array_find_with_equal_func(table->columns, WORKUNIT_COLUMN, is_column, NULL)) {
        g_string_append(values, ", " WORKUNIT_COLUMN);
        g_ptr_array_add(names, (char *)WORKUNIT_COLUMN);
        g_ptr_array_add(types, (char *)"INTEGER");
    }
    g_autoptr(sqlite3_stmt) insert =
        tables_add(db, table->name, (const char *const *)names->pdata,
                   (const char *const *)types->pdata, names->len, error);
    return insert && tables_run(db, error, "INSERT INTO main.\"%w\" SELECT %s FROM waiting.\"%w\"",
                                table->name, values->str, table->name);
}

bool join_finish(struct join *join, const char *path, struct sc_error *error)
{
    g_autoptr(sqlite3) db = tables_create(path, error);
    if (!db || !tables_run(join->db, error, "COMMIT") ||
        !tables_attach(db, join->path, "waiting", error))
        return false;
    sqlite3_create_function(db, "number", 1, SQLITE_UTF8, NULL, to_number, NULL, NULL);
    for (guint i = 0; i < join->tables->len; i++) {
        if (!write_table(join, db, join->tables->pdata[i], error) ||
            !still_wanted(join->wanted, error))
            return false;
    }
    return true;
}
