#include "reporting/artifacts/shelf.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "proto/times.h"
#include "reporting/artifacts/digest.h"

/* A file that is read page by page is not hashed for each page: a large one is trusted for a while
 * after its digest was seen to be right, unless it has changed. */
enum { TRUSTED_BYTES_MIN = 1 << 20, TRUSTED_FILES_MAX = 4096 };
static const int64_t trust_ns = 10 * SC_MINUTE;

/* A use is kept as the time of access. Setting that is a change, so it is done only now and then.
 */
static const int64_t use_precision_ns = SC_MINUTE, in_use_ns = 10 * SC_MINUTE, idle_max_ns = SC_DAY;

struct shelf {
    char *folder;
    GMutex lock;
    GHashTable *trusted; /* a set of state_of() */
    int64_t trusted_since_ns;
};

struct shelf *shelf_open(const char *parent, const char *name, struct sc_error *error)
{
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    if (!folder_make(folder, error))
        return NULL;
    struct shelf *shelf = g_new0(struct shelf, 1);
    shelf->folder = g_steal_pointer(&folder);
    shelf->trusted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return shelf;
}

void shelf_close(struct shelf *shelf)
{
    if (!shelf)
        return;
    g_hash_table_destroy(shelf->trusted);
    g_mutex_clear(&shelf->lock);
    g_free(shelf->folder);
    g_free(shelf);
}

const char *shelf_folder(const struct shelf *shelf)
{
    return shelf->folder;
}

char *shelf_path(const struct shelf *shelf, const char *key)
{
    return g_build_filename(shelf->folder, key, NULL);
}

static bool examine(const struct shelf *shelf, const char *key, struct stat *status)
{
    g_autofree char *path = shelf_path(shelf, key);
    return stat(path, status) == 0;
}

int64_t shelf_put_at(const struct shelf *shelf, const char *key)
{
    struct stat status;
    return examine(shelf, key, &status) ? file_instant_ns(status.st_mtim) : -1;
}

/* Whoever adds or uses a file shares the folder's lock, so that this does not fall between a look
 * at an old copy and its removal. */
static file_t lock_to_add(const struct shelf *shelf, struct sc_error *error)
{
    return folder_lock(shelf->folder, LOCK_SH, error);
}

static file_t lock_to_remove(const struct shelf *shelf)
{
    return folder_lock(shelf->folder, LOCK_EX | LOCK_NB, &(struct sc_error){0});
}

/* ---- Trust ---- */

/* NULL for a file that is never trusted. */
static char *state_of(const struct shelf *shelf, const char *key)
{
    struct stat status;
    if (!examine(shelf, key, &status) || status.st_size < TRUSTED_BYTES_MIN)
        return NULL;
    g_autofree char *stamp = file_stamp(&status);
    return g_strconcat(key, " ", stamp, NULL);
}

/* The caller holds the lock. */
static GHashTable *trusted_now(struct shelf *shelf)
{
    int64_t now_ns = sc_monotonic_ns();
    if (now_ns - shelf->trusted_since_ns > trust_ns ||
        g_hash_table_size(shelf->trusted) > TRUSTED_FILES_MAX) {
        g_hash_table_remove_all(shelf->trusted);
        shelf->trusted_since_ns = now_ns;
    }
    return shelf->trusted;
}

static bool is_trusted(struct shelf *shelf, const char *state)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&shelf->lock);
    return state && g_hash_table_contains(trusted_now(shelf), state);
}

static void trust(struct shelf *shelf, const char *state)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&shelf->lock);
    if (state)
        g_hash_table_add(trusted_now(shelf), g_strdup(state));
}

static bool is_whole(struct shelf *shelf, const char *path, const char *key, struct wanted wanted,
                     struct sc_error *error)
{
    g_autofree char *state = state_of(shelf, key);
    if (is_trusted(shelf, state))
        return true;
    g_auto(file_t) file = file_open(path, error);
    struct artifact found;
    if (file < 0 || !file_digest(file, wanted, &found, error))
        return false;
    if (!g_str_equal(found.key, key))
        return sc_fail(error, SC_CODE_INVALID, ARTIFACT_DAMAGED, "", path);
    trust(shelf, state);
    return true;
}

/* ---- Adding and finding ---- */

bool shelf_add(struct shelf *shelf, const char *path, const char *key, int64_t put_at_ns,
               struct sc_error *error)
{
    const struct timespec now = {.tv_nsec = UTIME_NOW};
    const struct timespec put_at = {put_at_ns / SC_SECOND, put_at_ns % SC_SECOND};
    const struct timespec times[] = {now, put_at_ns < 0 ? now : put_at};
    g_autofree char *place = shelf_path(shelf, key);
    g_auto(file_t) lock = lock_to_add(shelf, error);
    if (lock < 0)
        return false;
    if (utimensat(AT_FDCWD, path, times, 0) != 0 || rename(path, place) != 0)
        return fail_errno(error, "create", place);
    g_autofree char *state = state_of(shelf, key);
    trust(shelf, state);
    return true;
}

char *shelf_find(struct shelf *shelf, const char *key, struct wanted wanted, struct sc_error *error)
{
    g_autofree char *path = shelf_path(shelf, key);
    if (access(path, R_OK) == 0)
        return is_whole(shelf, path, key, wanted, error) ? g_steal_pointer(&path) : NULL;
    sc_error_set(error, errno == ENOENT ? SC_CODE_NOT_FOUND : SC_CODE_UNAVAILABLE,
                 "cannot read artifact %s in %s: %s", key, shelf->folder, g_strerror(errno));
    return NULL;
}

/* ---- Listing and removing ---- */

DIR *shelf_list(const struct shelf *shelf, struct sc_error *error)
{
    DIR *listing = opendir(shelf->folder);
    if (!listing)
        (void)fail_errno(error, "list", shelf->folder);
    return listing;
}

bool shelf_next(const struct shelf *shelf, DIR *listing, struct artifact_entry *entry)
{
    for (const struct dirent *file; (file = readdir(listing));) {
        const char *name = file->d_name;
        *entry = (struct artifact_entry){
            .put_at_ns = artifact_key_fault(name) ? -1 : shelf_put_at(shelf, name)};
        g_strlcpy(entry->key, name, sizeof entry->key);
        if (entry->put_at_ns >= 0)
            return true;
    }
    return false;
}

enum shelf_removal shelf_remove(struct shelf *shelf, const struct artifact_entry *entry,
                                struct scratch *bin)
{
    g_auto(file_t) folder = lock_to_remove(shelf);
    if (folder < 0)
        return SHELF_BUSY;
    if (shelf_put_at(shelf, entry->key) != entry->put_at_ns)
        return SHELF_HAS_OTHER;
    return renameat(folder, entry->key, AT_FDCWD, scratch_path(bin, entry->key)) == 0
               ? SHELF_REMOVED
               : SHELF_BUSY;
}

/* ---- Copies ---- */

struct copy {
    struct artifact_entry entry;
    int64_t idle_ns, bytes;
};

/* A use that lies ahead shows that the clock was set back, and is as old as it is far. */
static bool weigh(const struct shelf *shelf, struct copy *copy)
{
    struct stat status;
    if (!examine(shelf, copy->entry.key, &status))
        return false;
    copy->idle_ns = ABS(sc_wall_clock_ns() - file_instant_ns(status.st_atim));
    copy->bytes = status.st_size;
    return true;
}

void shelf_note_use(struct shelf *shelf, const char *key)
{
    struct copy copy;
    g_strlcpy(copy.entry.key, key, sizeof copy.entry.key);
    g_auto(file_t) folder = lock_to_add(shelf, &(struct sc_error){0});
    if (folder >= 0 && weigh(shelf, &copy) && copy.idle_ns > use_precision_ns)
        utimensat(folder, key, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}},
                  0);
}

static int idlest_first(const void *one, const void *other)
{
    const struct copy *a = one, *b = other;
    return (a->idle_ns < b->idle_ns) - (a->idle_ns > b->idle_ns);
}

static bool remove_unless_used(const struct shelf *shelf, struct copy copy)
{
    g_auto(file_t) folder = lock_to_remove(shelf);
    return folder >= 0 && weigh(shelf, &copy) && copy.idle_ns > in_use_ns &&
           unlinkat(folder, copy.entry.key, 0) == 0;
}

void shelf_trim(struct shelf *shelf, int64_t budget_bytes)
{
    g_autoptr(DIR) listing = shelf_list(shelf, &(struct sc_error){0});
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(struct copy));
    int64_t bytes = 0;
    for (struct copy copy; listing && shelf_next(shelf, listing, &copy.entry);) {
        if (!weigh(shelf, &copy))
            continue;
        bytes += copy.bytes;
        if (copy.idle_ns > in_use_ns)
            g_array_append_val(copies, copy);
    }
    g_array_sort(copies, idlest_first);
    for (unsigned i = 0; i < copies->len; i++) {
        struct copy copy = g_array_index(copies, struct copy, i);
        if ((bytes > budget_bytes || copy.idle_ns > idle_max_ns) && remove_unless_used(shelf, copy))
            bytes -= copy.bytes;
    }
}
