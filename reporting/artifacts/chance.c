#include "reporting/artifacts/chance.h"

#include <glib.h>
#include <stdint.h>

#include "proto/times.h"

/* As a Julian day, in milliseconds. */
#define UNIX_EPOCH_MS INT64_C(210866760000000)

static _Thread_local unsigned count;

unsigned chance_count(void)
{
    return count;
}

void chance_note(void)
{
    count++;
}

/* Every function of SQLite's that tells the time asks its file system. */
static int tell_time(sqlite3_vfs *vfs G_GNUC_UNUSED, sqlite3_int64 *julian_ms)
{
    chance_note();
    *julian_ms = UNIX_EPOCH_MS + sc_wall_clock_ns() / SC_MILLISECOND;
    return SQLITE_OK;
}

static void *register_file_systems(void *unused G_GNUC_UNUSED)
{
    static const struct {
        const char *name, *model;
    } kinds[] = {
        [WITH_LOCKS] = {"watched", "unix"}, [WITHOUT_LOCKS] = {"watched-none", "unix-none"}};
    static sqlite3_vfs systems[G_N_ELEMENTS(kinds)];
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        systems[i] = *sqlite3_vfs_find(kinds[i].model);
        systems[i].zName = kinds[i].name;
        systems[i].xCurrentTimeInt64 = tell_time;
        sqlite3_vfs_register(&systems[i], false);
    }
    return systems;
}

/* Never the least integer, of which abs() fails. */
static void draw_integer(sqlite3_context *call, int arguments G_GNUC_UNUSED,
                         sqlite3_value **values G_GNUC_UNUSED)
{
    chance_note();
    int64_t number;
    sqlite3_randomness(sizeof number, &number);
    sqlite3_result_int64(call, MAX(number, -INT64_MAX));
}

static void draw_blob(sqlite3_context *call, int arguments G_GNUC_UNUSED, sqlite3_value **values)
{
    chance_note();
    int64_t size = MAX(sqlite3_value_int64(values[0]), 1);
    if (size > sqlite3_limit(sqlite3_context_db_handle(call), SQLITE_LIMIT_LENGTH, -1)) {
        sqlite3_result_error_toobig(call);
        return;
    }
    void *bytes = sqlite3_malloc((int)size);
    if (!bytes) {
        sqlite3_result_error_nomem(call);
        return;
    }
    sqlite3_randomness((int)size, bytes);
    sqlite3_result_blob(call, bytes, (int)size, sqlite3_free);
}

int chance_open(const char *path, sqlite3 **db, int flags, enum chance_locks locks)
{
    enum { KIND = SQLITE_UTF8 | SQLITE_INNOCUOUS };
    static GOnce once = G_ONCE_INIT;
    const sqlite3_vfs *systems = g_once(&once, register_file_systems, NULL);
    int status = sqlite3_open_v2(path, db, flags, systems[locks].zName);
    if (status == SQLITE_OK)
        status = sqlite3_create_function(*db, "random", 0, KIND, NULL, draw_integer, NULL, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_create_function(*db, "randomblob", 1, KIND, NULL, draw_blob, NULL, NULL);
    return status;
}
