#include "reporting/artifacts/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <utime.h>

#include "engine/runtime/disk.h"
#include "proto/times.h"
#include "reporting/artifacts/digest.h"

/* A file that is read page by page is not hashed for each page: a large one is trusted for a while
 * after its digest was seen to be right, unless it has changed. */
enum { TRUSTED_BYTES_MIN = 1 << 20, TRUSTED_FILES_MAX = 4096 };
static const int64_t trust_ns = 10 * SC_MINUTE;

struct artifact_store {
    char *artifacts, *scratch;
    GMutex lock;
    GHashTable *trusted; /* a set of state_of() */
    int64_t trusted_since_ns;
};

const char *artifact_key_fault(const char *text)
{
    size_t length = strspn(text, "0123456789abcdef");
    if (length != ARTIFACT_KEY_LENGTH || text[length] != '\0')
        return "must be an artifact's key, which is 64 of 0-9 a-f";
    return NULL;
}

static bool sync_path(const char *path, struct sc_error *error)
{
    g_auto(file_t) file = file_open(path, error);
    return file >= 0 && (fsync(file) == 0 || fail_errno(error, "sync", path));
}

struct artifact_store *artifact_store_open(const char *data_dir, struct sc_error *error)
{
    struct artifact_store *store = g_new0(struct artifact_store, 1);
    store->trusted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *root = g_canonicalize_filename(data_dir, NULL);
    store->artifacts = g_build_filename(root, "artifacts", NULL);
    store->scratch = g_build_filename(root, "scratch", NULL);
    if (folder_make(store->artifacts, error) && folder_make(store->scratch, error) &&
        (disk_sync_names(root) || fail_errno(error, "sync", root))) {
        /* Making one sweeps, and shows that the folder can be written. */
        g_autoptr(scratch_t) first = artifact_scratch(store, error);
        if (first)
            return store;
    }
    if (!disk_is_full(root, DISK_FLOOR_MIB))
        error->code = SC_CODE_INVALID;
    artifact_store_close(store);
    return NULL;
}

void artifact_store_close(struct artifact_store *store)
{
    if (!store)
        return;
    g_hash_table_destroy(store->trusted);
    g_free(store->artifacts);
    g_free(store->scratch);
    g_free(store);
}

struct scratch *artifact_scratch(struct artifact_store *store, struct sc_error *error)
{
    return scratch_new(store->scratch, error);
}

bool artifact_store_is_full(const struct artifact_store *store)
{
    return disk_is_full(store->artifacts, DISK_RESERVE_MIB);
}

/* ---- Trust ---- */

/* Text that changes when the file does, or NULL for one that is never trusted. */
static char *state_of(file_t file, const char *key)
{
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_size < TRUSTED_BYTES_MIN)
        return NULL;
    return g_strdup_printf("%s %ju %jd %jd.%ld", key, (uintmax_t)status.st_ino,
                           (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec);
}

/* The caller holds the lock. */
static GHashTable *trusted_now(struct artifact_store *store)
{
    int64_t now_ns = sc_monotonic_ns();
    if (now_ns - store->trusted_since_ns > trust_ns ||
        g_hash_table_size(store->trusted) > TRUSTED_FILES_MAX) {
        g_hash_table_remove_all(store->trusted);
        store->trusted_since_ns = now_ns;
    }
    return store->trusted;
}

static bool is_trusted(struct artifact_store *store, const char *state)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->lock);
    return state && g_hash_table_contains(trusted_now(store), state);
}

static void trust(struct artifact_store *store, const char *state)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->lock);
    if (state)
        g_hash_table_add(trusted_now(store), g_strdup(state));
}

static bool is_whole(struct artifact_store *store, const char *path, const char *key,
                     struct wanted wanted, struct sc_error *error)
{
    g_auto(file_t) file = file_open(path, error);
    g_autofree char *state = file < 0 ? NULL : state_of(file, key);
    if (is_trusted(store, state))
        return true;
    struct artifact found;
    if (file < 0 || !file_digest(file, wanted, &found, error))
        return false;
    if (!g_str_equal(found.key, key))
        return sc_fail(error, SC_CODE_INVALID,
                       "the artifact %s is damaged: its content no longer has that digest; copy it "
                       "from a backup, or run the report again",
                       path);
    trust(store, state);
    return true;
}

/* ---- Putting and fetching ---- */

/* The lock keeps it from falling between artifact_discard()'s look at an old copy and its move. */
static bool move_in(const struct artifact_store *store, const char *path, const char *place,
                    struct sc_error *error)
{
    g_auto(file_t) folder = file_open(store->artifacts, error);
    if (folder < 0)
        return false;
    return (TEMP_FAILURE_RETRY(flock(folder, LOCK_SH)) == 0 && utime(path, NULL) == 0 &&
            rename(path, place) == 0) ||
           fail_errno(error, "create", place);
}

bool artifact_put(struct artifact_store *store, const char *path, struct wanted wanted,
                  struct artifact *artifact, struct sc_error *error)
{
    g_auto(file_t) file = file_open(path, error);
    if (file < 0 || !file_digest(file, wanted, artifact, error) || !sync_path(path, error))
        return false;
    g_autofree char *place = g_build_filename(store->artifacts, artifact->key, NULL);
    if (!move_in(store, path, place, error) || !sync_path(store->artifacts, error))
        return false;
    g_autofree char *state = state_of(file, artifact->key);
    trust(store, state);
    return true;
}

char *artifact_fetch(struct artifact_store *store, const char *key, struct wanted wanted,
                     struct sc_error *error)
{
    const char *fault = artifact_key_fault(key);
    if (fault) {
        sc_error_set(error, SC_CODE_INVALID, "\"%.80s\" %s", key, fault);
        return NULL;
    }
    g_autofree char *path = g_build_filename(store->artifacts, key, NULL);
    if (access(path, R_OK) == 0)
        return is_whole(store, path, key, wanted, error) ? g_steal_pointer(&path) : NULL;
    sc_error_set(error, errno == ENOENT ? SC_CODE_NOT_FOUND : SC_CODE_UNAVAILABLE,
                 "cannot read artifact %s in %s: %s", key, store->artifacts, g_strerror(errno));
    return NULL;
}

bool artifact_is_at_hand(const struct artifact_store *store, const char *key)
{
    return artifact_put_at(store, key) >= 0;
}

/* ---- Removing ---- */

struct artifact_walk *artifact_walk(struct artifact_store *store, struct sc_error *error)
{
    DIR *folder = opendir(store->artifacts);
    if (!folder)
        (void)fail_errno(error, "list", store->artifacts);
    return (struct artifact_walk *)folder;
}

bool artifact_next(struct artifact_walk *walk, struct artifact_key *key)
{
    const struct dirent *entry;
    do
        entry = readdir((DIR *)walk);
    while (entry && artifact_key_fault(entry->d_name));
    if (entry)
        g_strlcpy(key->text, entry->d_name, sizeof key->text);
    return entry != NULL;
}

void artifact_walk_end(struct artifact_walk *walk)
{
    closedir((DIR *)walk);
}

int64_t artifact_put_at(const struct artifact_store *store, const char *key)
{
    g_autofree char *path = g_build_filename(store->artifacts, key, NULL);
    struct stat status;
    if (stat(path, &status) != 0)
        return -1;
    return CLAMP(status.st_mtim.tv_sec, 0, INT64_MAX / SC_SECOND - 1) * SC_SECOND +
           status.st_mtim.tv_nsec;
}

bool artifact_discard(struct artifact_store *store, const char *key, struct artifact_ages ages,
                      struct scratch *bin)
{
    g_auto(file_t) folder = file_open(store->artifacts, &(struct sc_error){0});
    if (folder < 0 || flock(folder, LOCK_EX | LOCK_NB) != 0)
        return false;
    int64_t put_ns = artifact_put_at(store, key);
    return put_ns >= ages.from_ns && put_ns < ages.until_ns &&
           renameat(folder, key, AT_FDCWD, scratch_path(bin, key)) == 0;
}
