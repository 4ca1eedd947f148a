#include "engine/runtime/db_internal.h"

#include <assert.h>

static bool poisoned(const struct db *db)
{
    return db->fault.code != SC_CODE_NONE;
}

bool db_is_sound(const struct db *db)
{
    return !poisoned(db);
}

void db_fail(struct db *db, const char *format, ...)
{
    if (poisoned(db))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sc_error_set(&db->fault, SC_CODE_UNAVAILABLE, "%s: %s", db->path, cause);
}

void db_fail_as_sqlite_says(struct db *db)
{
    db_fail(db, "%s", sqlite3_errmsg(db->sqlite));
}

static sqlite3_stmt *prepare(struct db *db, const char *sql)
{
    sqlite3_stmt *statement = g_hash_table_lookup(db->statements, sql);
    if (statement) {
        assert(!sqlite3_stmt_busy(statement));
        return statement;
    }
    if (sqlite3_prepare_v3(db->sqlite, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL) !=
        SQLITE_OK) {
        db_fail_as_sqlite_says(db);
        return NULL;
    }
    g_hash_table_insert(db->statements, g_strdup(sql), statement);
    return statement;
}

static int bind_value(sqlite3_stmt *statement, int position, const struct db_value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, position, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, position, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, position, value->bytes.text, value->bytes.length,
                                   SQLITE_STATIC, SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, position, value->bytes.text, value->bytes.length,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, position);
    }
}

db_rows db_query_with(struct db *db, const char *sql, const struct db_value *values)
{
    db_rows rows = {db, poisoned(db) ? NULL : prepare(db, sql)};
    if (!rows.statement)
        return rows;
    int count = 0;
    for (; values[count].type != 0; count++) {
        if (bind_value(rows.statement, count + 1, &values[count]) != SQLITE_OK)
            db_fail_as_sqlite_says(db);
    }
    assert(count == sqlite3_bind_parameter_count(rows.statement));
    return rows;
}

bool db_next(db_rows *rows)
{
    if (!rows->statement || poisoned(rows->db))
        return false;
    int status = sqlite3_step(rows->statement);
    if (status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        db_fail_as_sqlite_says(rows->db);
    /* Stepped again, it would start over. */
    db_rows_close(rows);
    return false;
}

void db_rows_close(db_rows *rows)
{
    sqlite3_reset(rows->statement);
    rows->statement = NULL;
}

int64_t db_int(const db_rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

const char *db_text(const db_rows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows->statement, column);
}

struct sc_span db_span(const db_rows *rows, int column)
{
    const char *text = db_text(rows, column);
    return (struct sc_span){text, (size_t)sqlite3_column_bytes(rows->statement, column)};
}

int64_t db_run_with(struct db *db, const char *sql, const struct db_value *values)
{
    g_auto(db_rows) rows = db_query_with(db, sql, values);
    while (db_next(&rows))
        continue;
    return poisoned(db) ? 0 : sqlite3_changes64(db->sqlite);
}

int64_t db_scalar_with(struct db *db, const char *sql, const struct db_value *values)
{
    g_auto(db_rows) rows = db_query_with(db, sql, values);
    return db_next(&rows) ? db_int(&rows, 0) : 0;
}

void db_script(struct db *db, const char *sql)
{
    if (!poisoned(db) && sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) != SQLITE_OK)
        db_fail_as_sqlite_says(db);
}

void db_begin(struct db *db)
{
    db_run(db, "BEGIN", DB_NO_VALUES);
}

bool db_commit(struct db *db, struct sc_error *error)
{
    db_run(db, "COMMIT", DB_NO_VALUES);
    if (!poisoned(db))
        return true;
    *error = db->fault;
    db->fault.code = SC_CODE_NONE;
    if (!sqlite3_get_autocommit(db->sqlite))
        db_script(db, "ROLLBACK");
    return false;
}
