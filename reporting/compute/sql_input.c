#include "reporting/compute/sql_input.h"

#include <sys/stat.h>

#include "proto/bounds.h"
#include "reporting/compute/package.h"
#include "reporting/compute/sql_app.h"
#include "reporting/sources/infer.h"
#include "reporting/sources/load.h"
#include "reporting/sources/records.h"
#include "reporting/sql/views.h"

#define MANIFEST PACKAGE_TOP "/tables.json"
#define CSV_TABLES "csv.sqlite"
#define SPARE_FILE "utf-8.csv"

/* SQLite attaches ten files. The CSV files' tables take one, and the joined tables another. */
enum { ATTACHED_FILES_MAX = 8 };

struct input {
    sqlite3 *db, *csv_db;
    const struct compute_command *command;
    GHashTable *tables; /* the file of each, by its name in lower case */
    struct sc_error *error;
};

static bool has_table(const struct input *input, const char *table)
{
    g_autofree char *key = g_ascii_strdown(table, -1);
    return g_hash_table_contains(input->tables, key);
}

static bool claim_table(struct input *input, const char *table, const char *path)
{
    g_autofree char *key = g_ascii_strdown(table, -1);
    const char *other = g_hash_table_lookup(input->tables, key);
    if (other && !g_str_equal(other, SQL_APP_JOINED))
        return sc_fail(input->error, SC_CODE_INVALID, "the table %.80s is in %.200s too", table,
                       other);
    g_hash_table_insert(input->tables, g_steal_pointer(&key), g_strdup(path));
    return true;
}

/* Claims the tables and views of a file that is attached under its path. Those of a file that
 * cannot stay attached are copied to the CSV files' database. */
static bool claim_tables(struct input *input, sqlite3 *db, const char *path)
{
    g_autoptr(sqlite3_stmt) names =
        tables_prepare(db, input->error,
                       "SELECT name FROM \"%w\".sqlite_schema "
                       "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'",
                       path);
    if (!names)
        return false;
    int status;
    while ((status = sqlite3_step(names)) == SQLITE_ROW) {
        const char *table = (const char *)sqlite3_column_text(names, 0);
        if (!claim_table(input, table, path) ||
            (db == input->csv_db &&
             !tables_run(db, input->error,
                         "CREATE TABLE main.\"%w\" AS SELECT * FROM \"%w\".\"%w\"", table, path,
                         table)))
            return false;
    }
    return status == SQLITE_DONE || tables_fail(db, input->error);
}

static bool attach_file(struct input *input, sqlite3 *db, const char *path)
{
    /* A link leads to one of our own artifacts. */
    return ((g_file_test(path, G_FILE_TEST_IS_SYMLINK) || views_guard(path, input->error)) &&
            tables_attach(db, path, path, input->error) && claim_tables(input, db, path) &&
            (db == input->db || tables_run(db, input->error, "DETACH %Q", path))) ||
           sc_fail_within(input->error, "%.200s", path);
}

static bool attach_sqlite_files(struct input *input)
{
    if (g_file_test(SQL_APP_JOINED, G_FILE_TEST_EXISTS) &&
        !attach_file(input, input->db, SQL_APP_JOINED))
        return false;
    g_autoptr(GPtrArray) paths = folder_list(PACKAGE_TOP, sqlite_endings);
    for (guint i = 0; i < paths->len; i++) {
        if (!attach_file(input, i < ATTACHED_FILES_MAX ? input->db : input->csv_db,
                         paths->pdata[i]))
            return false;
    }
    return true;
}

/* An app's answer has no room for a warning, so a row that is in doubt is a fault here. */
static bool load_file(struct input *input, const struct source *source, const char *path)
{
    g_auto(file_t) file = file_open(path, input->error);
    struct gathered loaded;
    return (file >= 0 && claim_table(input, source->table, path) &&
            csv_load(source, file, SPARE_FILE, input->csv_db, ALWAYS_WANTED, &loaded,
                     input->error) &&
            (!loaded.warning[0] || sc_fail(input->error, SC_CODE_INVALID,
                                           "%s; correct or remove that row", loaded.warning))) ||
           sc_fail_within(input->error, "%.200s", path);
}

/* Under the source's own path, at the top, or named after its table. */
static char *find_file(const struct input *input, const struct source *source)
{
    if (!source->file)
        return NULL;
    g_autofree char *dated = source_file_name(source->file, input->command->bindings.as_of);
    g_autofree char *base = g_path_get_basename(dated);
    g_autofree char *after_table = g_strconcat(source->table, ".csv", NULL);
    const char *const names[] = {dated, base, after_table};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(PACKAGE_TOP, names[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* A source that the package lacks is no fault until a query needs it. */
static bool load_declared(struct input *input, const struct source *const *sources, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path =
            has_table(input, sources[i]->table) ? NULL : find_file(input, sources[i]);
        if (path && !load_file(input, sources[i], path))
            return false;
    }
    return true;
}

static bool load_manifest(struct input *input)
{
    struct stat status;
    if (stat(MANIFEST, &status) != 0)
        return true;
    g_autofree char *text = NULL;
    size_t length;
    if (status.st_size > SC_PAYLOAD_BYTES_MAX ||
        !g_file_get_contents(MANIFEST, &text, &length, NULL))
        return sc_fail(input->error, SC_CODE_INVALID, MANIFEST " must be a file of at most %d KiB",
                       SC_PAYLOAD_BYTES_MAX / 1024);
    SC_ARENA(arena);
    struct sc_reader reader;
    struct sc_span object = cell_trim((struct sc_span){text, length});
    sc_reader_open(&reader, object, &arena, input->error);
    size_t count = 0;
    const struct source *const *sources = sc_reader_ok(&reader) && object.length
                                              ? compute_tables_read(&reader, NULL, object, &count)
                                              : NULL;
    if (!sc_reader_ok(&reader))
        return sc_fail_within(input->error, MANIFEST);
    return load_declared(input, sources, count);
}

static bool is_mentioned(struct queries queries, const char *table)
{
    for (size_t i = 0; i < queries.count; i++) {
        if (strcasestr(queries.each[i].sql, table))
            return true;
    }
    return false;
}

/* Only if a query may name it, so that a file which nothing reads cannot fail the report. */
static bool load_undeclared(struct input *input, const char *path)
{
    g_autofree char *stem = g_path_get_basename(path);
    *strrchr(stem, '.') = '\0';
    g_autofree char *table = source_sql_name(stem);
    if (!*table || has_table(input, table) || !is_mentioned(input->command->queries, table))
        return true;
    SC_ARENA(arena);
    struct source source = {.table = table};
    g_auto(file_t) file = file_open(path, input->error);
    if (file >= 0 && csv_infer(file, &arena, &source, input->error))
        return load_file(input, &source, path);
    return sc_fail(input->error, input->error->code, "%.200s: %s; declare its columns in " MANIFEST,
                   path, input->error->message);
}

static gboolean is_from(void *table G_GNUC_UNUSED, void *file, void *path)
{
    return strcmp(file, path) == 0;
}

static bool load_csv_files(struct input *input)
{
    if (!load_manifest(input) ||
        !load_declared(input, input->command->tables, input->command->table_count))
        return false;
    g_autoptr(GPtrArray) paths = folder_list(PACKAGE_TOP, csv_endings);
    for (guint i = 0; i < paths->len; i++) {
        if (!g_hash_table_find(input->tables, is_from, paths->pdata[i]) &&
            !load_undeclared(input, paths->pdata[i]))
            return false;
    }
    return true;
}

bool sql_input_attach(sqlite3 *db, const struct compute_command *command, struct sc_error *error)
{
    g_autoptr(sqlite3) csv_db = tables_create(CSV_TABLES, error);
    g_autoptr(GHashTable) tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct input input = {db, csv_db, command, tables, error};
    return csv_db && attach_sqlite_files(&input) && load_csv_files(&input) &&
           tables_attach(db, CSV_TABLES, CSV_TABLES, error);
}
