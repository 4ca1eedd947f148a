#include "tools/ctl/server/databases.h"

#include "engine/runtime/db.h"

enum { BUSY_TIMEOUT_MS = 5000 };

const char *const database_names[DATABASE_COUNT] = {"scheduler.db", "engine.db", "reporting.db",
                                                    "alerts.db"};

bool fail_as_database(sqlite3 *database, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_UNAVAILABLE, "%s: %s", sqlite3_db_filename(database, "main"),
                   db_cause(database));
}

sqlite3 *database_open_read_only(const char *path, struct sc_error *error)
{
    g_autoptr(sqlite3) database = NULL;
    if (sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK) {
        sc_error_set(error, SC_CODE_UNAVAILABLE, "cannot open %s: %s", path,
                     g_strerror(sqlite3_system_errno(database)));
        return NULL;
    }
    sqlite3_busy_timeout(database, BUSY_TIMEOUT_MS);
    return g_steal_pointer(&database);
}

static int keep_verdict(void *verdict, int count G_GNUC_UNUSED, char **values,
                        char **names G_GNUC_UNUSED)
{
    if (!*(char **)verdict)
        *(char **)verdict = g_strdelimit(g_strdup(values[0]), "\n", ' ');
    return 0;
}

bool database_check(sqlite3 *database, bool thorough, struct sc_error *error)
{
    g_autofree char *verdict = NULL;
    g_autofree char *name = g_path_get_basename(sqlite3_db_filename(database, "main"));
    const char *sql = thorough ? "PRAGMA integrity_check(1)" : "PRAGMA quick_check(1)";
    int status = sqlite3_exec(database, sql, keep_verdict, (void *)&verdict, NULL);
    if (status != SQLITE_OK && status != SQLITE_CORRUPT && status != SQLITE_NOTADB)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "%s cannot be checked: %s", name,
                       db_cause(database));
    const char *finding = status == SQLITE_OK ? verdict : db_cause(database);
    return g_strcmp0(finding, "ok") == 0 ||
           sc_fail(error, SC_CODE_INVALID, "%s is damaged: %s", name, finding);
}
