/* A store with a bucket: the bucket is the truth, and a copy is made only of what it has. So no
 * copy is synced, and one that is damaged or gone is fetched again. */
#include "engine/runtime/disk.h"
#include "reporting/artifacts/store_parts.h"

static const int64_t person_patience_ns = 3 * SC_SECOND, background_patience_ns = 20 * SC_SECOND;
static const int64_t trim_pause_ns = 10 * SC_SECOND;

static struct s3_effort effort_up_to(const struct artifact_store *store, struct wanted wanted,
                                     int64_t patience_ns)
{
    return (struct s3_effort){
        wanted, wanted_is_step(wanted) ? store->patience_ns : MIN(store->patience_ns, patience_ns)};
}

struct s3_effort store_effort(const struct artifact_store *store, struct wanted wanted)
{
    return effort_up_to(store, wanted, background_patience_ns);
}

bool artifact_store_check(struct artifact_store *store, struct sc_error *error)
{
    return !store->bucket ||
           bucket_check(store->bucket, effort_up_to(store, ALWAYS_WANTED, person_patience_ns),
                        error) ||
           s3_is_down(bucket_client(store->bucket));
}

static bool trim_is_due(struct artifact_store *store)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->lock);
    if (sc_monotonic_ns() < store->trim_due_ns)
        return false;
    store->trim_due_ns = sc_monotonic_ns() + trim_pause_ns;
    return true;
}

void store_trim(struct artifact_store *store)
{
    if (!store->copies || !trim_is_due(store))
        return;
    bool lacks_room = disk_has_less_than(shelf_folder(store->copies), 4 * DISK_RESERVE_MIB);
    shelf_trim(store->copies, lacks_room ? 0 : store->copies_bytes_max);
}

/* ---- To the bucket ---- */

bool store_is_uploading(struct artifact_store *store, const char *key)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->lock);
    return g_ptr_array_find_with_equal_func(store->uploads, key, g_str_equal, NULL);
}

static void note_upload(struct artifact_store *store, const char *key, bool begins)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&store->lock);
    if (begins)
        g_ptr_array_add(store->uploads, (void *)key);
    else
        g_ptr_array_remove_fast(store->uploads, (void *)key);
}

bool store_upload(struct artifact_store *store, const char *path, file_t file,
                  const struct artifact *artifact, int64_t put_at_ns, struct wanted wanted,
                  struct sc_error *error)
{
    note_upload(store, artifact->key, true);
    bool stored =
        bucket_put(store->bucket, file, artifact, put_at_ns, store_effort(store, wanted), error) &&
        shelf_add(store->copies, path, artifact->key, put_at_ns, error);
    note_upload(store, artifact->key, false);
    return stored;
}

/* It keeps its age, by which retention spares what a lost database may have named. Also succeeds if
 * there is no such file, or another has moved it first. */
static bool move_to_bucket(struct artifact_store *store, const char *key, struct wanted wanted,
                           struct sc_error *error)
{
    struct sc_error fault;
    int64_t put_at_ns = shelf_put_at(store->kept, key);
    g_autofree char *path = shelf_find(store->kept, key, wanted, &fault);
    g_auto(file_t) file = path ? file_open(path, &fault) : -1;
    struct artifact artifact = {.bytes = file < 0 ? 0 : lseek(file, 0, SEEK_END)};
    g_strlcpy(artifact.key, key, sizeof artifact.key);
    return (file >= 0 && store_upload(store, path, file, &artifact, put_at_ns, wanted, &fault)) ||
           shelf_put_at(store->kept, key) < 0 || sc_fail(error, fault.code, "%s", fault.message);
}

static int newest_first(const void *one, const void *other)
{
    const struct artifact_entry *a = one, *b = other;
    return (a->put_at_ns < b->put_at_ns) - (a->put_at_ns > b->put_at_ns);
}

/* The newest are those that compute nodes may be about to ask for. */
bool artifact_move_to_bucket(struct artifact_store *store, struct wanted wanted, int64_t *moved,
                             struct sc_error *error)
{
    *moved = 0;
    if (!store->bucket)
        return true;
    g_autoptr(DIR) listing = shelf_list(store->kept, error);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct artifact_entry));
    for (struct artifact_entry entry; listing && shelf_next(store->kept, listing, &entry);)
        g_array_append_val(entries, entry);
    g_array_sort(entries, newest_first);
    for (unsigned i = 0; i < entries->len; i++) {
        store_trim(store);
        if (move_to_bucket(store, g_array_index(entries, struct artifact_entry, i).key, wanted,
                           error))
            ++*moved;
        else if (error->code == SC_CODE_UNAVAILABLE)
            return false;
    }
    return listing && *moved == entries->len;
}

/* ---- From the bucket ---- */

static char *find_copy(struct artifact_store *store, const char *key, struct wanted wanted)
{
    shelf_note_use(store->copies, key);
    return shelf_find(store->copies, key, wanted, &(struct sc_error){0});
}

static bool download(struct artifact_store *store, const char *key, struct wanted wanted,
                     struct sc_error *error)
{
    g_autoptr(scratch_t) scratch = artifact_scratch(store, error);
    const char *path = scratch ? scratch_path(scratch, key) : NULL;
    g_auto(file_t) file = path ? file_create(path, error) : -1;
    int64_t put_at_ns = 0;
    return file >= 0 &&
           bucket_get(store->bucket, key, file, &put_at_ns,
                      effort_up_to(store, wanted, person_patience_ns), error) &&
           shelf_add(store->copies, path, key, put_at_ns, error);
}

bool store_refresh(struct artifact_store *store, const char *key, struct wanted wanted,
                   struct sc_error *error)
{
    return move_to_bucket(store, key, wanted, error) && download(store, key, wanted, error);
}

char *store_find_or_download(struct artifact_store *store, const char *key, struct wanted wanted,
                             struct sc_error *error)
{
    char *path = find_copy(store, key, wanted);
    if (path || !move_to_bucket(store, key, wanted, error))
        return path;
    path = find_copy(store, key, wanted);
    return path || !download(store, key, wanted, error) ? path : shelf_path(store->copies, key);
}
