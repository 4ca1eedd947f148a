#include "reporting/artifacts/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <utime.h>

#include "proto/times.h"
#include "reporting/artifacts/digest.h"

struct artifact_store {
    char *artifacts, *scratch;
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

static bool make_folder(const char *path, struct sc_error *error)
{
    return g_mkdir_with_parents(path, 0700) == 0 || fail_errno(error, "make", path);
}

struct artifact_store *artifact_store_open(const char *data_dir, struct sc_error *error)
{
    struct artifact_store *store = g_new(struct artifact_store, 1);
    g_autofree char *root = g_canonicalize_filename(data_dir, NULL);
    store->artifacts = g_build_filename(root, "artifacts", NULL);
    store->scratch = g_build_filename(root, "scratch", NULL);
    if (make_folder(store->artifacts, error) && make_folder(store->scratch, error) &&
        sync_path(root, error)) {
        /* Making one sweeps, and shows that the folder can be written. */
        g_autoptr(scratch_t) first = artifact_scratch(store, error);
        if (first)
            return store;
    }
    artifact_store_close(store);
    return NULL;
}

void artifact_store_close(struct artifact_store *store)
{
    if (!store)
        return;
    g_free(store->artifacts);
    g_free(store->scratch);
    g_free(store);
}

struct scratch *artifact_scratch(struct artifact_store *store, struct sc_error *error)
{
    return scratch_new(store->scratch, error);
}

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
    return move_in(store, path, place, error) && sync_path(store->artifacts, error);
}

char *artifact_fetch(struct artifact_store *store, const char *key, struct sc_error *error)
{
    const char *fault = artifact_key_fault(key);
    if (fault) {
        sc_error_set(error, SC_CODE_INVALID, "\"%.80s\" %s", key, fault);
        return NULL;
    }
    g_autofree char *path = g_build_filename(store->artifacts, key, NULL);
    if (access(path, R_OK) == 0)
        return g_steal_pointer(&path);
    sc_error_set(error, errno == ENOENT ? SC_CODE_NOT_FOUND : SC_CODE_UNAVAILABLE,
                 "cannot read artifact %s in %s: %s", key, store->artifacts, g_strerror(errno));
    return NULL;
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

bool artifact_discard(struct artifact_store *store, const char *key, struct artifact_ages ages,
                      struct scratch *bin)
{
    g_auto(file_t) folder = file_open(store->artifacts, &(struct sc_error){0});
    struct stat status;
    if (folder < 0 || flock(folder, LOCK_EX | LOCK_NB) != 0 ||
        fstatat(folder, key, &status, 0) != 0)
        return false;
    int64_t put_ns = CLAMP(status.st_mtim.tv_sec, 0, INT64_MAX / SC_SECOND - 1) * SC_SECOND +
                     status.st_mtim.tv_nsec;
    return put_ns >= ages.from_ns && put_ns < ages.until_ns &&
           renameat(folder, key, AT_FDCWD, scratch_path(bin, key)) == 0;
}
