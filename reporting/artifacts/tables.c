#include "reporting/artifacts/tables.h"

#include "reporting/artifacts/chance.h"

typedef char sql_text;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sql_text, sqlite3_free)

static enum sc_code code_of(int status)
{
    switch (status & 0xff) {
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return SC_CODE_UNAVAILABLE;
    case SQLITE_NOMEM:
    case SQLITE_TOOBIG:
        return SC_CODE_TOO_LARGE;
    default:
        return SC_CODE_INVALID;
    }
}

bool tables_fail(sqlite3 *db, struct sc_error *error)
{
    return sc_fail(error, code_of(sqlite3_errcode(db)), "%s", sqlite3_errmsg(db));
}

sqlite3 *tables_create(const char *path, struct sc_error *error)
{
    g_autoptr(sqlite3) db = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (chance_open(path, &db, flags, WITHOUT_LOCKS) != SQLITE_OK) {
        tables_fail(db, error);
        return NULL;
    }
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    /* Pages past the file's old end need no journal, so the one in memory stays small. */
    if (!tables_run(db, error,
                    "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;"
                    "PRAGMA page_size = 16384; PRAGMA cell_size_check = ON"))
        return NULL;
    return g_steal_pointer(&db);
}

bool tables_attach(sqlite3 *db, const char *path, const char *name, struct sc_error *error)
{
    g_autofree char *escaped = g_uri_escape_string(path, NULL, false);
    return tables_run(db, error, "ATTACH 'file:%q?mode=ro&immutable=1' AS %Q", escaped, name);
}

static char *format_sql(const char *format, va_list arguments)
{
    char *sql = sqlite3_vmprintf(format, arguments);
    if (!sql)
        g_error("out of memory");
    return sql;
}

bool tables_run(sqlite3 *db, struct sc_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(sql_text) sql = format_sql(format, arguments);
    va_end(arguments);
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || tables_fail(db, error);
}

sqlite3_stmt *tables_prepare(sqlite3 *db, struct sc_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(sql_text) sql = format_sql(format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        tables_fail(db, error);
    return statement;
}

sqlite3_stmt *tables_add(sqlite3 *db, const char *table, const char *const *names,
                         const char *const *types, size_t count, struct sc_error *error)
{
    return tables_add_in(db, "main", table, names, types, count, error);
}

sqlite3_stmt *tables_add_in(sqlite3 *db, const char *schema, const char *table,
                            const char *const *names, const char *const *types, size_t count,
                            struct sc_error *error)
{
    sqlite3_str *columns = sqlite3_str_new(db);
    g_autoptr(GString) values = g_string_new("");
    for (size_t i = 0; i < count; i++) {
        sqlite3_str_appendf(columns, "%s\"%w\" %s", i ? ", " : "", names[i], types ? types[i] : "");
        g_string_append(values, i ? ", ?" : "?");
    }
    g_autoptr(sql_text) declared = sqlite3_str_finish(columns);
    if (!tables_run(db, error, "CREATE TABLE %s.\"%w\" (%s)", schema, table, declared))
        return NULL;
    return tables_prepare(db, error, "INSERT INTO %s.\"%w\" VALUES (%s)", schema, table,
                          values->str);
}

bool tables_insert(sqlite3_stmt *insert, struct sc_error *error)
{
    sqlite3_step(insert);
    return sqlite3_reset(insert) == SQLITE_OK || tables_fail(sqlite3_db_handle(insert), error);
}
