#include "engine/runtime/db_internal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/runtime/disk.h"

/* A process that was just killed holds its lock until the kernel has finished with it. */
enum { LOCK_TRIES = 50, LOCK_PAUSE_US = 10000, BUSY_TIMEOUT_MS = 5000 };

/* A larger file would hold up the start, so its pages are checked only as they are read. */
enum { CHECKED_BYTES_MAX = 64 << 20 };

/* The upper half of the application id is "SC". */
enum { OUR_MARK = 0x5343, LOG_CHUNK_BYTES = 64 * 1024 };

/* Debian's build zeroes freed pages by default, which would double what a delete writes. */
static const char writer_settings[] = "PRAGMA synchronous = FULL;"
                                      "PRAGMA journal_mode = WAL;"
                                      "PRAGMA cell_size_check = ON;"
                                      "PRAGMA secure_delete = OFF;"
                                      "PRAGMA cache_size = -16384;"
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

static enum sc_code code_of_errno(void)
{
    return errno == ENOSPC || errno == EDQUOT || errno == EIO ? SC_CODE_UNAVAILABLE
                                                              : SC_CODE_INVALID;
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
        return sc_fail(error, code_of_errno(), "cannot write in the data folder %s: %s", folder,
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

/* ---- Looking before writing ---- */

/* The lower half is the first two letters of the file's name, which is its role's. */
static int64_t application_id(const struct db *db)
{
    g_autofree char *name = g_path_get_basename(db->path);
    return OUR_MARK << 16 | (unsigned char)name[0] << 8 | (unsigned char)name[1];
}

static int64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

/* SQLite takes a file of one byte or none for a new one, and deletes the log beside it. */
static void check_not_cut_to_nothing(struct db *db)
{
    g_autofree char *log = g_strconcat(db->path, "-wal", NULL);
    int64_t size = size_of(db->path);
    if (size == 1 || (size == 0 && size_of(log) > 0))
        db_fail_as_damaged(db, "it has no header");
}

static void check_is_ours(struct db *db, int64_t version, int64_t newest)
{
    int64_t id = db_scalar(db, "PRAGMA application_id", DB_NO_VALUES);
    if (id == 0 && version == 0 && db_scalar(db, "SELECT 1 FROM sqlite_schema", DB_NO_VALUES) == 0)
        return;
    if (id >> 16 != OUR_MARK)
        db_fail(db,
                "is not Stepchain's database; move it away, or name another folder with --data");
    else if (id != application_id(db))
        db_fail(db, "is the database of another role; give it back its own name");
    else if (version < 1 || version > newest)
        db_fail(db,
                "has format %" PRId64 ", and this build knows only up to %" PRId64
                "; use a newer Stepchain",
                version, newest);
}

static void check_pages(struct db *db)
{
    g_auto(db_rows) verdict = db_query(db, "PRAGMA quick_check(1)", DB_NO_VALUES);
    if (db_next(&verdict) && g_strcmp0(db_text(&verdict, 0), "ok") != 0) {
        g_autofree char *finding = g_strdelimit(g_strdup(db_text(&verdict, 0)), "\n", ' ');
        db_fail_as_damaged(db, finding);
    }
}

/* Gives the file's format, which is 0 for a new one. */
static int64_t inspect(struct db *db, int64_t newest)
{
    int64_t version = db_scalar(db, "PRAGMA user_version", DB_NO_VALUES);
    check_is_ours(db, version, newest);
    if (version < newest || size_of(db->path) <= CHECKED_BYTES_MAX)
        check_pages(db);
    return version;
}

/* ---- Making it ready ---- */

/* After a kill or a failed sync the log may end in a commit that only the kernel's cache has, which
 * SQLite shows like any other. A sync alone would not do: Linux counts a page as clean once it has
 * failed to write it. */
static void write_log_again(struct db *db)
{
    sqlite3_file *log = NULL;
    if (db_is_sound(db))
        sqlite3_file_control(db->sqlite, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&log);
    if (!log || !log->pMethods)
        return;
    g_autofree char *chunk = g_malloc(LOG_CHUNK_BYTES);
    sqlite3_int64 size = 0;
    int status = log->pMethods->xFileSize(log, &size);
    for (sqlite3_int64 at = 0; status == SQLITE_OK && at < size; at += LOG_CHUNK_BYTES) {
        int length = (int)MIN(size - at, LOG_CHUNK_BYTES);
        status = log->pMethods->xRead(log, chunk, length, at);
        if (status == SQLITE_OK)
            status = log->pMethods->xWrite(log, chunk, length, at);
    }
    if (status == SQLITE_OK && size > 0)
        status = log->pMethods->xSync(log, SQLITE_SYNC_NORMAL);
    if (status != SQLITE_OK)
        db_fail_with_status(db, status, sqlite3_errstr(status));
}

/* SQLite syncs the name of a new log, but not that of the folder. */
static void sync_names(struct db *db)
{
    g_autofree char *folder = g_path_get_dirname(db->path);
    if (!disk_sync_names(folder))
        db_fail_with_status(db, SQLITE_IOERR, g_strerror(errno));
}

/* Foreign keys are off meanwhile, or a script that rebuilds a table would set off its cascades. */
static bool migrate(struct db *db, db_migrations migrations, int64_t version,
                    struct sc_error *error)
{
    db_begin(db);
    for (; migrations[version]; version++) {
        g_autofree char *mark =
            g_strdup_printf("PRAGMA application_id = %" PRId64 "; PRAGMA user_version = %" PRId64,
                            application_id(db), version + 1);
        db_script(db, migrations[version]);
        db_script(db, mark);
        if (db_scalar(db, "SELECT 1 FROM pragma_foreign_key_check", DB_NO_VALUES))
            db_fail(db, "format %" PRId64 " would leave a broken reference", version + 1);
    }
    if (!db_commit(db, error))
        return false;
    db_script(db, "PRAGMA foreign_keys = ON");
    return true;
}

static bool make_ready(struct db *db, db_migrations migrations, struct sc_error *error)
{
    int64_t newest = 0;
    while (migrations[newest])
        newest++;
    db_keep_as_found(db, true);
    int64_t version = inspect(db, newest);
    if (!db_is_sound(db)) {
        *error = db->fault;
        return false;
    }
    db_keep_as_found(db, false);
    if (version == 0)
        sync_names(db);
    write_log_again(db);
    db_script(db, writer_settings);
    db_watch_log(db);
    return migrate(db, migrations, version, error);
}

/* SQLite gives the WAL the mode of the database, which would otherwise be readable by all. A file
 * that is there is not opened: to close it would drop the locks of this process's readers, and
 * SQLite, believing them held, would take none for the writer. */
static bool create_private(const struct db *db, struct sc_error *error)
{
    int fd = open(db->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    else if (errno != EEXIST || access(db->path, R_OK | W_OK) != 0)
        return sc_fail(error, code_of_errno(), "cannot open %s: %s", db->path, g_strerror(errno));
    return true;
}

struct db *db_open_writer(const char *path, db_migrations migrations, struct sc_error *error)
{
    struct db *db = db_new(path);
    bool is_new = size_of(path) < 0;
    if (lock(db, error) && create_private(db, error)) {
        open_file(db, SQLITE_OPEN_READWRITE);
        if (!is_new)
            check_not_cut_to_nothing(db);
        if (make_ready(db, migrations, error))
            return db;
    }
    db_close(db);
    return NULL;
}

struct db *db_open_reader(const char *path, struct sc_error *error)
{
    struct db *db = db_new(path);
    open_file(db, SQLITE_OPEN_READONLY);
    if (db_is_sound(db))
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
