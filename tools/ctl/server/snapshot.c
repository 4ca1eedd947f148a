#include "tools/ctl/server/snapshot.h"

#include "reporting/artifacts/file.h"
#include "tools/ctl/interrupt.h"

#define PATIENCE_NS (30 * SC_SECOND)

enum { NAP_US = 200, SLICE_PAGES = 4096 };

static bool open_all(struct snapshot *snapshot, const char *data_dir, struct sc_error *error)
{
    for (int i = 0; i < DATABASE_COUNT; i++) {
        g_autofree char *path = g_build_filename(data_dir, database_names[i], NULL);
        if (!path_exists(path))
            continue;
        snapshot->databases[i] = database_open_read_only(path, error);
        if (!snapshot->databases[i])
            return false;
    }
    return true;
}

static int add_number(void *sum, int count G_GNUC_UNUSED, char **values, char **names G_GNUC_UNUSED)
{
    *(int64_t *)sum += g_ascii_strtoll(values[0], NULL, 10);
    return 0;
}

/* Adds up what the statements select. */
static bool run_on_all(const struct snapshot *snapshot, const char *sql, int64_t *sum,
                       struct sc_error *error)
{
    for (int i = 0; i < DATABASE_COUNT; i++) {
        sqlite3 *database = snapshot->databases[i];
        if (database && sqlite3_exec(database, sql, add_number, sum, NULL) != SQLITE_OK)
            return fail_as_database(database, error);
    }
    return true;
}

/* SQLite has no read of several WAL files at once. But beginning one on each takes microseconds,
 * and they are of one instant if other connections saw no commit from before the first to after the
 * last. A commit takes a sync, so even a busy server soon leaves such a gap. */
static bool begin_together(struct snapshot *snapshot, const struct snapshot *witnesses,
                           struct sc_error *error)
{
    for (int64_t began_ns = sc_monotonic_ns(); sc_monotonic_ns() - began_ns < PATIENCE_NS;) {
        int64_t before = 0, after = 0, unused = 0;
        if (!run_on_all(witnesses, "PRAGMA data_version", &before, error) ||
            !run_on_all(snapshot, "BEGIN; PRAGMA schema_version", &unused, error) ||
            !run_on_all(witnesses, "PRAGMA data_version", &after, error))
            return false;
        snapshot->taken_at_ns = sc_wall_clock_ns();
        if (before == after)
            return true;
        if (!run_on_all(snapshot, "ROLLBACK", &unused, error))
            return false;
        g_usleep(NAP_US);
    }
    return sc_fail(error, SC_CODE_UNAVAILABLE,
                   "the server's commits left no gap in which to begin; try again when it is less "
                   "busy");
}

bool snapshot_take(struct snapshot *snapshot, const char *data_dir, struct sc_error *error)
{
    g_auto(snapshot_t) witnesses = {0};
    *snapshot = (struct snapshot){0};
    return open_all(snapshot, data_dir, error) && open_all(&witnesses, data_dir, error) &&
           begin_together(snapshot, &witnesses, error);
}

static bool copy_pages(sqlite3 *from, sqlite3 *to, struct sc_error *error)
{
    sqlite3_backup *copying = sqlite3_backup_init(to, "main", from, "main");
    if (!copying)
        return fail_as_database(to, error);
    int status = SQLITE_OK;
    while (status == SQLITE_OK && !interrupted())
        status = sqlite3_backup_step(copying, SLICE_PAGES);
    sqlite3_backup_finish(copying);
    return status == SQLITE_DONE ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "cannot copy %s: %s",
                   sqlite3_db_filename(from, "main"),
                   status == SQLITE_OK ? "interrupted" : sqlite3_errstr(status));
}

bool snapshot_save(struct snapshot *snapshot, int index, const char *path, struct sc_error *error)
{
    g_autoptr(sqlite3) from = g_steal_pointer(&snapshot->databases[index]);
    /* SQLite would make it readable by all. */
    if (!file_save(path, SC_LITERAL(""), error))
        return false;
    g_autoptr(sqlite3) to = NULL;
    if (sqlite3_open_v2(path, &to, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK ||
        sqlite3_exec(to, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL, NULL) !=
            SQLITE_OK)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "%s: %s", path, sqlite3_errmsg(to));
    return copy_pages(from, to, error);
}

void snapshot_release(struct snapshot *snapshot)
{
    for (int i = 0; i < DATABASE_COUNT; i++)
        sqlite3_close(g_steal_pointer(&snapshot->databases[i]));
}
