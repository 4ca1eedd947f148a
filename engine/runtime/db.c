#include "engine/runtime/db_internal.h"

#include <assert.h>
#include <errno.h>
#include <unistd.h>

bool db_is_sound(const struct db *db)
{
    return db->fault.code == SC_CODE_NONE;
}

/* Whoever only reads may always try again. */
static void poison(struct db *db, bool may_pass, const char *cause)
{
    if (db_is_sound(db))
        sc_error_set(&db->fault,
                     may_pass || db->lock_fd < 0 ? SC_CODE_UNAVAILABLE : SC_CODE_INVALID, "%s: %s",
                     db->path, cause);
}

void db_fail(struct db *db, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    poison(db, false, cause);
}

void db_keep_as_found(struct db *db, bool keep)
{
    sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep, NULL);
}

void db_fail_as_damaged(struct db *db, const char *finding)
{
    db_keep_as_found(db, true);
    db_fail(db, "is damaged, or is no database (%s); restore a backup with engine-ctl restore",
            finding);
}

void db_fail_with_status(struct db *db, int status, const char *cause)
{
    status &= 0xff;
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB)
        db_fail_as_damaged(db, cause);
    else
        poison(db, status == SQLITE_FULL || status == SQLITE_IOERR, cause);
}

static bool is_in_read_only_folder(sqlite3 *sqlite)
{
    const char *path = sqlite3_db_filename(sqlite, "main");
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    return folder && access(folder, W_OK) != 0;
}

const char *db_cause(sqlite3 *sqlite)
{
    int status = sqlite3_errcode(sqlite);
    if ((status == SQLITE_CANTOPEN || status == SQLITE_READONLY) && is_in_read_only_folder(sqlite))
        return "its folder is read-only, and even to read it SQLite must make files there; use a "
               "copy of the folder";
    return sqlite3_errmsg(sqlite);
}

void db_fail_as_sqlite_says(struct db *db)
{
    int status = sqlite3_errcode(db->sqlite), cause = sqlite3_system_errno(db->sqlite);
    if (status == SQLITE_CANTOPEN && (cause == ENOSPC || cause == EDQUOT))
        status = SQLITE_FULL;
    db_fail_with_status(db, status, db_cause(db->sqlite));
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
    db_rows rows = {db, db_is_sound(db) ? prepare(db, sql) : NULL};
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
    if (!rows->statement || !db_is_sound(rows->db))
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
    return db_is_sound(db) ? sqlite3_changes64(db->sqlite) : 0;
}

int64_t db_scalar_with(struct db *db, const char *sql, const struct db_value *values)
{
    g_auto(db_rows) rows = db_query_with(db, sql, values);
    return db_next(&rows) ? db_int(&rows, 0) : 0;
}

void db_script(struct db *db, const char *sql)
{
    if (db_is_sound(db) && sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) != SQLITE_OK)
        db_fail_as_sqlite_says(db);
}

void db_begin(struct db *db)
{
    db_run(db, "BEGIN", DB_NO_VALUES);
}

bool db_commit(struct db *db, struct sc_error *error)
{
    db_run(db, "COMMIT", DB_NO_VALUES);
    if (db_is_sound(db))
        return true;
    *error = db->fault;
    db->fault.code = SC_CODE_NONE;
    if (!sqlite3_get_autocommit(db->sqlite))
        db_script(db, "ROLLBACK");
    return false;
}
