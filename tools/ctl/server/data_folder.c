#include "tools/ctl/server/data_folder.h"

#include <errno.h>
#include <unistd.h>

#include "tools/common/places.h"
#include "tools/ctl/interrupt.h"

enum { BUSY_TIMEOUT_MS = 5000 };

const char *const database_names[DATABASE_COUNT] = {"scheduler.db", "engine.db", "reporting.db",
                                                    "alerts.db"};

static const char *kept(char *text, struct sc_arena *arena)
{
    const char *copy = sc_arena_copy(arena, sc_span_of(text));
    g_free(text);
    return copy;
}

const char *data_folder(struct ctl *ctl, struct sc_error *error)
{
    if (ctl_flag(ctl, "data"))
        return kept(g_canonicalize_filename(ctl_flag(ctl, "data"), NULL), &ctl->arena);
    const char *folder = kept(default_data_dir(), &ctl->arena);
    const struct broker *broker = &ctl->session->broker;
    g_autofree char *own_url = private_url(folder);
    if (broker->data_dir || g_strcmp0(broker->url, own_url) == 0)
        return folder;
    sc_error_set(error, SC_CODE_INVALID,
                 "a broker's URL does not say where the server keeps its files; on the server's "
                 "machine, name its folder with --data DIR");
    return NULL;
}

const char *path_in(const char *folder, const char *name, struct sc_arena *arena)
{
    return kept(g_build_filename(folder, name, NULL), arena);
}

/* What may not be looked at is taken to be there, so that opening it says what is wrong. */
bool path_exists(const char *path)
{
    return access(path, F_OK) == 0 || errno == EACCES;
}

bool folder_is_empty(const char *path)
{
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    return entries ? !g_dir_read_name(entries) : !path_exists(path);
}

GPtrArray *list_artifacts(const char *data_dir, struct sc_error *error)
{
    g_autofree char *folder = g_build_filename(data_dir, ARTIFACTS_FOLDER, NULL);
    g_autoptr(GError) fault = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &fault);
    if (!entries && fault->code != G_FILE_ERROR_NOENT) {
        sc_error_set(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!artifact_key_fault(name))
            g_ptr_array_add(paths, g_build_filename(ARTIFACTS_FOLDER, name, NULL));
    }
    return paths;
}

static bool is_uninterrupted(const void *unused G_GNUC_UNUSED)
{
    return !interrupted();
}

struct s3_effort verb_effort(void)
{
    return (struct s3_effort){{is_uninterrupted, NULL}, 10 * SC_SECOND};
}

GArray *list_bucket(struct bucket *bucket, struct sc_error *error)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct artifact_entry));
    g_autofree char *cursor = NULL;
    do {
        if (!bucket_list(bucket, &cursor, entries, verb_effort(), error))
            return NULL;
    } while (cursor);
    return g_steal_pointer(&entries);
}

bool artifact_is_damaged(const char *path, const char *sha256)
{
    return !g_str_has_suffix(path, sha256);
}

bool fail_as_database(sqlite3 *database, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_UNAVAILABLE, "%s: %s", sqlite3_db_filename(database, "main"),
                   sqlite3_errmsg(database));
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
    const char *sql = thorough ? "PRAGMA integrity_check(1)" : "PRAGMA quick_check(1)";
    if (sqlite3_exec(database, sql, keep_verdict, (void *)&verdict, NULL) != SQLITE_OK)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "%s", sqlite3_errmsg(database));
    return g_strcmp0(verdict, "ok") == 0 || sc_fail(error, SC_CODE_UNAVAILABLE, "%s", verdict);
}

const char *size_text(uint64_t bytes, struct sc_arena *arena)
{
    /* GLib puts a no-break space before the unit, which a search of the output would miss. */
    g_autofree char *text = g_format_size(bytes);
    g_auto(GStrv) parts = g_strsplit(text, "\u00a0", 2);
    return kept(g_strjoinv(" ", parts), arena);
}
