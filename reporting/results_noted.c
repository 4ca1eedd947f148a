#include "reporting/results_noted.h"

enum { NAME, COLUMNS, POSITION };

static sqlite3_stmt *make_table(sqlite3 *target, const db_rows *table, struct sc_error *error)
{
    SC_ARENA(arena);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (struct sc_json_walk name = sc_json_walk(db_span(table, COLUMNS)); sc_json_next(&name);)
        g_ptr_array_add(names, sc_json_text(name.value, &arena));
    return tables_add(target, db_text(table, NAME), (const char *const *)names->pdata, NULL,
                      names->len, error);
}

static bool copy_table(const db_rows *table, int64_t serial, sqlite3 *target,
                       struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) insert = make_table(target, table, error);
    if (!insert)
        return false;
    g_auto(db_rows) cells = db_query(table->db,
                                     "SELECT key + 1, atom FROM result_rows, json_each(cells)"
                                     " WHERE instance = ? AND table_position = ? ORDER BY position",
                                     DB_INT(serial), DB_INT(db_int(table, POSITION)));
    while (db_next(&cells)) {
        int place = (int)db_int(&cells, 0);
        sqlite3_bind_value(insert, place, sqlite3_column_value(cells.statement, 1));
        if (place == sqlite3_bind_parameter_count(insert) && !tables_insert(insert, error))
            return false;
    }
    return true;
}

static bool copy_tables(struct db *db, int64_t serial, sqlite3 *target, struct sc_error *error)
{
    g_auto(db_rows) table = db_query(
        db,
        "SELECT name, columns, position FROM result_tables AS this WHERE instance = ?1 AND EXISTS"
        " (SELECT 1 FROM result_rows WHERE instance = ?1 AND table_position = this.position)"
        " ORDER BY position",
        DB_INT(serial));
    while (db_next(&table)) {
        if (!copy_table(&table, serial, target, error))
            return false;
    }
    return true;
}

bool results_copy_noted(const struct reporting *reporting, const struct instance *instance,
                        sqlite3 *target, struct sc_error *error)
{
    struct db *db = reporting_reader(reporting, error);
    if (!db)
        return false;
    db_begin(db);
    bool copied = copy_tables(db, instance->serial, target, error);
    copied = db_commit(db, error) && copied;
    db_close(db);
    return copied;
}

char *results_noted_digest(struct db *db, int64_t instance)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(db_rows) rows = db_query(db,
                                    "SELECT table_position || cells FROM result_rows"
                                    " WHERE instance = ? ORDER BY table_position, position",
                                    DB_INT(instance));
    while (db_next(&rows))
        g_checksum_update(digest, (const guchar *)db_text(&rows, 0), -1);
    return g_strdup(g_checksum_get_string(digest));
}
