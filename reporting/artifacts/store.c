#include "engine/runtime/disk.h"
#include "reporting/artifacts/bucket_note.h"
#include "reporting/artifacts/digest.h"
#include "reporting/artifacts/store_parts.h"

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

/* ---- Opening ---- */

static bool open_folders(struct artifact_store *store, const char *root, struct sc_error *error)
{
    store->scratch = g_build_filename(root, "scratch", NULL);
    store->kept = shelf_open(root, ARTIFACTS_FOLDER, error);
    if (!store->kept || !folder_make(store->scratch, error))
        return false;
    if (!disk_sync_names(root))
        return fail_errno(error, "sync", root);
    /* Making one sweeps, and shows that the folder can be written. */
    g_autoptr(scratch_t) first = artifact_scratch(store, error);
    return first != NULL;
}

static bool open_bucket(struct artifact_store *store, const char *root,
                        const struct s3_settings *s3, const char *role, struct sc_error *error)
{
    store->copies = shelf_open(root, "copies", error);
    if (!store->copies)
        return false;
    store->bucket = bucket_open(s3, role);
    store->patience_ns = s3->patience_ns;
    store->copies_bytes_max = (int64_t)s3->cache_mib << 20;
    store_trim(store);
    return true;
}

struct artifact_store *artifact_store_open(const char *data_dir, const struct s3_settings *s3,
                                           const char *role, struct sc_error *error)
{
    struct artifact_store *store = g_new0(struct artifact_store, 1);
    store->uploads = g_ptr_array_new();
    g_autofree char *root = g_canonicalize_filename(data_dir, NULL);
    if (open_folders(store, root, error) &&
        (!s3 || !s3->bucket || open_bucket(store, root, s3, role, error)))
        return store;
    if (!disk_is_full(root, DISK_FLOOR_MIB))
        error->code = SC_CODE_INVALID;
    artifact_store_close(store);
    return NULL;
}

bool artifact_store_settle(struct artifact_store *store, const char *data_dir,
                           const struct s3_settings *s3, struct sc_error *error)
{
    if (!store->bucket)
        return bucket_note_check_absent(data_dir, error);
    store->user = bucket_note_write(data_dir, s3, error);
    return store->user != NULL;
}

void artifact_store_close(struct artifact_store *store)
{
    if (!store)
        return;
    bucket_close(store->bucket);
    shelf_close(store->copies);
    shelf_close(store->kept);
    g_ptr_array_unref(store->uploads);
    g_mutex_clear(&store->lock);
    g_free(store->user);
    g_free(store->scratch);
    g_free(store);
}

/* ---- Putting and fetching ---- */

struct scratch *artifact_scratch(struct artifact_store *store, struct sc_error *error)
{
    /* All work begins here, so copies go even if they have left no room for a put. */
    store_trim(store);
    return scratch_new(store->scratch, error);
}

bool artifact_store_is_full(const struct artifact_store *store)
{
    return disk_is_full(shelf_folder(store->kept), DISK_RESERVE_MIB);
}

bool artifact_put(struct artifact_store *store, const char *path, struct wanted wanted,
                  struct artifact *artifact, struct sc_error *error)
{
    g_auto(file_t) file = file_open(path, error);
    if (file < 0 || !file_digest(file, wanted, artifact, error))
        return false;
    if (store->bucket)
        return store_upload(store, path, file, artifact, sc_wall_clock_ns(), wanted, error);
    return sync_path(path, error) && shelf_add(store->kept, path, artifact->key, -1, error) &&
           sync_path(shelf_folder(store->kept), error);
}

char *artifact_fetch(struct artifact_store *store, const char *key, struct wanted wanted,
                     struct sc_error *error)
{
    const char *fault = artifact_key_fault(key);
    if (fault) {
        sc_error_set(error, SC_CODE_INVALID, "\"%.80s\" %s", key, fault);
        return NULL;
    }
    return store->bucket ? store_find_or_download(store, key, wanted, error)
                         : shelf_find(store->kept, key, wanted, error);
}

bool artifact_is_kept(struct artifact_store *store, const char *key, struct wanted wanted)
{
    struct sc_error ignored;
    if (store->bucket)
        return !artifact_key_fault(key) && store_refresh(store, key, wanted, &ignored);
    g_autofree char *path = artifact_fetch(store, key, wanted, &ignored);
    return path != NULL;
}

bool artifact_is_at_hand(const struct artifact_store *store, const char *key)
{
    return shelf_put_at(store->bucket ? store->copies : store->kept, key) >= 0;
}
