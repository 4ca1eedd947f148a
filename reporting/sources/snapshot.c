/* The locks and headers are those of SQLite's "Database File Format" and "WAL-mode File Format". */
#include "reporting/sources/snapshot.h"

#include <fcntl.h>

#include "reporting/artifacts/chance.h"
#include "reporting/artifacts/digest.h"
#include "reporting/sql/views.h"

#define MAGIC "SQLite format 3"

enum {
    SHARED_LOCK_START = 0x40000002, /* in the database: a reader's lock */
    SHARED_LOCK_BYTES = 510,
    CHECKPOINT_LOCK_START = 123, /* in the -shm file: the first read lock */
    WAL_HEADER_BYTES = 32,       /* with salts that change when the log starts over */
    LOCK_TRIES = 500,
    LOCK_PAUSE_US = 2000,
    COPY_TRIES = 3,
};

struct copying {
    const struct source_file *database;
    const char *path;
    const struct gathering *gathering;
    struct gathered *gathered;
};

static bool refuse_busy(struct sc_error *error)
{
    return sc_fail(error, SC_CODE_CONFLICT,
                   "it is still being written: a transaction is open, or one was cut short and the "
                   "database has not been opened since");
}

/* The lock belongs to the descriptor, not to the process, so other threads cannot undo it. */
static bool lock_for_reading(file_t file, off_t start, off_t bytes, struct sc_error *error)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = bytes};
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (fcntl(file, F_OFD_SETLK, &lock) == 0)
            return true;
        if (errno != EAGAIN && errno != EACCES)
            return fail_errno(error, "lock", "it");
        g_usleep(LOCK_PAUSE_US);
    }
    return refuse_busy(error);
}

/* One that is absent is no fault, and gives -1. */
static bool open_beside(const struct copying *copying, const char *ending, file_t *file,
                        struct sc_error *error)
{
    struct source_file opened = {.file = -1};
    bool found = folder_open_beside(copying->gathering->sources_dir, copying->database, ending,
                                    &opened, error);
    *file = opened.file;
    return found || error->code == SC_CODE_NOT_FOUND ||
           sc_fail_within(error, "its %s file", ending);
}

struct head {
    char bytes[WAL_HEADER_BYTES]; /* zero past the file's end */
};

static struct head head_of(file_t file)
{
    struct head head = {0};
    return file >= 0 && pread(file, head.bytes, sizeof head.bytes, 0) > 0 ? head : (struct head){0};
}

static bool copy_and_digest(file_t file, const char *path, struct wanted wanted,
                            struct artifact *digest, struct sc_error *error)
{
    lseek(file, 0, SEEK_SET);
    g_auto(file_t) copy = file_copy(file, path, wanted, error) ? file_open(path, error) : -1;
    return copy >= 0 && file_digest(copy, wanted, digest, error);
}

/* Whatever a checkpoint moves into the database meanwhile is in the log too, which overrules it. So
 * the pair is whole if the log is copied last, and has not started over. */
static bool copy_with_log(const struct copying *copying, bool *whole, struct sc_error *error)
{
    g_auto(file_t) index = -1;
    g_auto(file_t) before = -1;
    g_auto(file_t) after = -1;
    if (!open_beside(copying, "-shm", &index, error) ||
        (index >= 0 && !lock_for_reading(index, CHECKPOINT_LOCK_START, 1, error)) ||
        !open_beside(copying, "-wal", &before, error))
        return false;
    struct head first = head_of(before);
    struct gathered *gathered = copying->gathered;
    struct wanted wanted = copying->gathering->wanted;
    g_autofree char *wal_path = g_strconcat(copying->path, "-wal", NULL);
    unlink(wal_path);
    gathered->wal = (struct artifact){0};
    struct source_file database = *copying->database;
    fstat(database.file, &database.status);
    bool has_log = first.bytes[0] != '\0';
    if (!copy_and_digest(database.file, copying->path, wanted, &gathered->file, error) ||
        (has_log && !copy_and_digest(before, wal_path, wanted, &gathered->wal, error)) ||
        !open_beside(copying, "-wal", &after, error))
        return false;
    *whole = memcmp(first.bytes, head_of(after).bytes, sizeof first.bytes) == 0 &&
             (has_log || folder_unchanged(&database));
    return true;
}

static bool copy(const struct copying *copying, struct sc_error *error)
{
    g_auto(file_t) journal = -1;
    if (!lock_for_reading(copying->database->file, SHARED_LOCK_START, SHARED_LOCK_BYTES, error) ||
        !open_beside(copying, "-journal", &journal, error))
        return false;
    /* A journal with a header means that the database may hold half a transaction. */
    if (head_of(journal).bytes[0] != '\0')
        return refuse_busy(error);
    bool whole = false;
    for (int i = 0; i < COPY_TRIES && !whole; i++) {
        if (!copy_with_log(copying, &whole, error))
            return false;
    }
    return whole || refuse_busy(error);
}

sqlite3 *snapshot_open(const struct source_file *database, const char *path,
                       const struct gathering *gathering, struct gathered *gathered,
                       struct sc_error *error)
{
    bool copied = copy(&(struct copying){database, path, gathering, gathered}, error);
    fcntl(database->file, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    if (!copied)
        return NULL;
    if (memcmp(head_of(database->file).bytes, MAGIC, sizeof MAGIC) != 0) {
        sc_error_set(error, SC_CODE_INVALID, "it is not a SQLite database");
        return NULL;
    }
    if (!views_guard(path, error))
        return NULL;
    g_autoptr(sqlite3) db = NULL;
    if (chance_open(path, &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, WITH_LOCKS) !=
        SQLITE_OK) {
        tables_fail(db, error);
        return NULL;
    }
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    /* Or a view or index with a JSON function would make the file unreadable. The sandbox judges
     * every function that a query reaches. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 1, NULL);
    return tables_run(db, error, "PRAGMA cell_size_check = ON") ? g_steal_pointer(&db) : NULL;
}
