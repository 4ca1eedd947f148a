/* No role stores a table or a column that nothing reads. The server's program holds its statements
 * as text, so each is compiled against each schema, and SQLite says what it would read. */
#include <sqlite3.h>

#include "tests/support/process.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static GPtrArray *statements_of_server(void)
{
    g_autofree char *program = NULL;
    gsize size;
    ck_assert(g_file_get_contents(build_path("tools/engine-server"), &program, &size, NULL));
    GPtrArray *statements = g_ptr_array_new_with_free_func(g_free);
    for (const char *text = program; text < program + size; text += strlen(text) + 1) {
        for (const char *const *verb = ARGS("SELECT ", "WITH ", "INSERT ", "UPDATE ", "DELETE ");
             *text && *verb; verb++) {
            if (g_str_has_prefix(text, *verb))
                g_ptr_array_add(statements, g_strdup(text));
        }
    }
    return statements;
}

/* A view that passes every column on is no reader of them. */
static int note_read(void *reads, int action, const char *table, const char *column,
                     const char *schema G_GNUC_UNUSED, const char *view)
{
    if (action == SQLITE_READ && !view)
        g_ptr_array_add(reads, g_strdup_printf("%s.%s", table, column));
    return SQLITE_OK;
}

static GHashTable *columns_read(sqlite3 *db, const GPtrArray *statements)
{
    GHashTable *all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < statements->len; i++) {
        g_autoptr(GPtrArray) reads = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(sqlite3_stmt) statement = NULL;
        sqlite3_set_authorizer(db, note_read, reads);
        sqlite3_prepare_v2(db, statements->pdata[i], -1, &statement, NULL);
        sqlite3_set_authorizer(db, NULL, NULL);
        for (unsigned j = 0; statement && j < reads->len; j++)
            g_hash_table_add(all, g_strdup(reads->pdata[j]));
    }
    return all;
}

/* SQLite itself reads keys, and what a deletion cascades by. A table that is all key gets no such
 * excuse. */
static const char *unread_in(const char *schema, const GPtrArray *statements)
{
    g_autoptr(sqlite3) db = NULL;
    ck_assert_int_eq(sqlite3_open(":memory:", &db), SQLITE_OK);
    ck_assert_int_eq(sqlite3_exec(db, schema, NULL, NULL, NULL), SQLITE_OK);
    g_autoptr(GHashTable) read = columns_read(db, statements);
    g_autoptr(sqlite3_stmt) columns = NULL;
    sqlite3_prepare_v2(db,
                       "SELECT t.name || '.' || c.name FROM sqlite_schema AS t,"
                       " pragma_table_xinfo(t.name) AS c"
                       " WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*'"
                       " AND (NOT pk OR NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(t.name)"
                       " WHERE NOT pk))"
                       " AND c.name NOT IN (SELECT \"from\" FROM pragma_foreign_key_list(t.name)"
                       " WHERE on_delete = 'CASCADE')",
                       -1, &columns, NULL);
    ck_assert_ptr_nonnull(columns);
    GString *unread = g_string_new("");
    while (sqlite3_step(columns) == SQLITE_ROW) {
        if (!g_hash_table_contains(read, sqlite3_column_text(columns, 0)))
            g_string_append_printf(unread, " %s", sqlite3_column_text(columns, 0));
    }
    return keep(g_string_free(unread, false));
}

TEST(the_server_reads_every_column_that_it_stores)
{
    g_autoptr(GPtrArray) statements = statements_of_server();
    g_auto(GStrv) paths =
        g_strsplit(process_run(ARGS("find", source_path("engine"), source_path("reporting"),
                                    source_path("scheduler"), source_path("tools"), "-name",
                                    "schema.sql", "-o", "-name", "outbox.sql"))
                       .out,
                   "\n", -1);
    ck_assert_int_gt(g_strv_length(paths), 4);
    g_autoptr(GString) unread = g_string_new("");
    for (char **path = paths; **path; path++) {
        const char *columns = unread_in(read_file(*path), statements);
        if (*columns)
            g_string_append_printf(unread, "\n%s:%s", *path, columns);
    }
    ck_assert_msg(unread->len == 0, "no statement reads%s", unread->str);
}

TEST(a_column_that_nothing_reads_is_found)
{
    g_autoptr(GPtrArray) statements = statements_of_server();
    ck_assert_str_eq(unread_in(textf("%sALTER TABLE runs ADD COLUMN spare TEXT;"
                                     "CREATE TABLE idle (id INTEGER PRIMARY KEY);",
                                     read_file(source_path("engine/store/schema.sql"))),
                               statements),
                     " runs.spare idle.id");
}
