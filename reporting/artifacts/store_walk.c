#include "reporting/artifacts/store_parts.h"

struct artifact_walk {
    struct artifact_store *store;
    struct scratch *bin;
    struct sc_error fault;

    DIR *listing; /* of the folder; NULL for a bucket, which needs the rest */
    struct s3_effort effort;
    GArray *page;
    unsigned taken;
    char *cursor;
};

static bool turn_page(struct artifact_walk *walk)
{
    struct bucket *bucket = walk->store->bucket;
    walk->taken = 0;
    g_array_set_size(walk->page, 0);
    return bucket_remove_condemned(bucket, walk->effort, &walk->fault) &&
           bucket_list(bucket, &walk->cursor, walk->page, walk->effort, &walk->fault);
}

static bool begin(struct artifact_walk *walk)
{
    struct artifact_store *store = walk->store;
    walk->bin = artifact_scratch(store, &walk->fault);
    if (!walk->bin)
        return false;
    if (!store->bucket) {
        walk->listing = shelf_list(store->kept, &walk->fault);
        return walk->listing != NULL;
    }
    g_assert(store->user);
    return bucket_enrol(store->bucket, store->user, walk->effort, &walk->fault) && turn_page(walk);
}

struct artifact_walk *artifact_walk(struct artifact_store *store, struct wanted wanted,
                                    struct sc_error *error)
{
    g_autoptr(artifact_walk_t) walk = g_new0(struct artifact_walk, 1);
    walk->store = store;
    walk->effort = store_effort(store, wanted);
    walk->page = g_array_new(false, false, sizeof(struct artifact_entry));
    if (begin(walk))
        return g_steal_pointer(&walk);
    *error = walk->fault;
    return NULL;
}

bool artifact_next(struct artifact_walk *walk, struct artifact_entry *entry)
{
    if (walk->listing)
        return shelf_next(walk->store->kept, walk->listing, entry);
    while (walk->taken == walk->page->len) {
        if (!walk->cursor || walk->fault.code != SC_CODE_NONE || !turn_page(walk))
            return false;
    }
    *entry = g_array_index(walk->page, struct artifact_entry, walk->taken++);
    return true;
}

/* The copy goes with its object, which is how artifact_is_at_hand() knows. */
bool artifact_discard(struct artifact_walk *walk, const struct artifact_entry *entry)
{
    struct artifact_store *store = walk->store;
    if (!store->bucket)
        return shelf_remove(store->kept, entry, walk->bin) == SHELF_REMOVED;
    if (store_is_uploading(store, entry->key) ||
        shelf_remove(store->copies, entry, walk->bin) == SHELF_BUSY)
        return false;
    bucket_condemn(store->bucket, entry);
    return true;
}

bool artifact_walk_finish(struct artifact_walk *walk, struct sc_error *error)
{
    struct bucket *bucket = walk->store->bucket;
    scratch_free(g_steal_pointer(&walk->bin));
    if (walk->fault.code != SC_CODE_NONE)
        return sc_fail(error, walk->fault.code, "%s", walk->fault.message);
    return !bucket || bucket_remove_condemned(bucket, walk->effort, error);
}

void artifact_walk_free(struct artifact_walk *walk)
{
    if (walk->listing)
        closedir(walk->listing);
    scratch_free(walk->bin);
    g_array_unref(walk->page);
    g_free(walk->cursor);
    g_free(walk);
}
