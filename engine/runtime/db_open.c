#include "engine/runtime/db_internal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

/* A process that was just killed holds its lock until the kernel has finished with it. */
enum { LOCK_TRIES = 50, LOCK_PAUSE_US = 10000, BUSY_TIMEOUT_MS = 5000 };

/* Debian's build zeroes freed pages by default, which would double what a delete writes. */
static const char writer_settings[] = "PRAGMA journal_mode = WAL;"
                                      "PRAGMA synchronous = FULL;"
                                      "PRAGMA foreign_keys = ON;"
                                      "PRAGMA secure_delete = OFF;"
                                      "PRAGMA cache_size = -16384;"
                                      "PRAGMA wal_autocheckpoint = 4096;"
                                      "PRAGMA journal_size_limit = 33554432;";

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static struct db *db_new(const char *path)
{
    struct db *db = g_new0(struct db, 1);
    db->path = g_strdup(path);
    db->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    db->lock_fd = -1;
    return db;
}

static void open_file(struct db *db, int flags)
{
    if (sqlite3_open_v2(db->path, &db->sqlite, flags | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK)
        sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
    else
        db_fail_as_sqlite_says(db);
}

/* Besides keeping two servers apart, this avoids SQLite's WAL-reset bug, which needs a second
 * connection that writes or checkpoints. */
static bool lock(struct db *db, struct sc_error *error)
{
    g_autofree char *folder = g_path_get_dirname(db->path);
    g_autofree char *path = g_strconcat(db->path, ".lock", NULL);
    if (g_mkdir_with_parents(folder, 0700) == 0)
        db->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (db->lock_fd < 0)
        return sc_fail(error, SC_CODE_INVALID, "cannot write in the data folder %s: %s", folder,
                       g_strerror(errno));
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (flock(db->lock_fd, LOCK_EX | LOCK_NB) == 0)
            return true;
        g_usleep(LOCK_PAUSE_US);
    }
    return sc_fail(error, SC_CODE_CONFLICT,
                   "another engine-server is already using %s; stop that one, or give this one "
                   "its own folder with --data",
                   db->path);
}

static bool migrate(struct db *db, db_migrations migrations, struct sc_error *error)
{
    int64_t newest = 0;
    while (migrations[newest])
        newest++;
    int64_t version = db_scalar(db, "PRAGMA user_version", DB_NO_VALUES);
    if (version < 0 || version > newest)
        return sc_fail(error, SC_CODE_INVALID,
                       "%s has format %" PRId64 ", and this build knows only up to %" PRId64
                       "; use a newer Stepchain",
                       db->path, version, newest);
    db_script(db, writer_settings);
    db_begin(db);
    for (; version < newest; version++) {
        g_autofree char *mark = g_strdup_printf("PRAGMA user_version = %" PRId64, version + 1);
        db_script(db, migrations[version]);
        db_script(db, mark);
    }
    return db_commit(db, error);
}

/* SQLite gives the WAL the mode of the database, which would otherwise be readable by all. */
static bool create_private(const struct db *db, struct sc_error *error)
{
    int fd = open(db->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return sc_fail(error, SC_CODE_INVALID, "cannot open %s: %s", db->path, g_strerror(errno));
    close(fd);
    return true;
}

struct db *db_open_writer(const char *path, db_migrations migrations, struct sc_error *error)
{
    struct db *db = db_new(path);
    if (lock(db, error) && create_private(db, error)) {
        open_file(db, SQLITE_OPEN_READWRITE);
        if (migrate(db, migrations, error))
            return db;
    }
    db_close(db);
    return NULL;
}

struct db *db_open_reader(const char *path, struct sc_error *error)
{
    struct db *db = db_new(path);
    open_file(db, SQLITE_OPEN_READONLY);
    if (db->fault.code == SC_CODE_NONE)
        return db;
    *error = db->fault;
    db_close(db);
    return NULL;
}

void db_close(struct db *db)
{
    if (!db)
        return;
    g_hash_table_destroy(db->statements);
    sqlite3_close(db->sqlite);
    if (db->lock_fd >= 0)
        close(db->lock_fd);
    g_free(db->path);
    g_free(db);
}
