#include "reporting/artifacts/bucket.h"

#include <inttypes.h>

#include "reporting/artifacts/digest.h"
#include "reporting/artifacts/s3/upload.h"

#define ARTIFACTS "artifacts/"
#define USERS "users/"

enum { GET_TRIES_MAX = 8 };

/* For what may be left undone. */
static const int64_t tidying_patience_ns = 2 * SC_SECOND;

struct bucket {
    struct s3 *s3;
    GMutex lock;
    GHashTable *condemned; /* a set of objects' names */
};

struct bucket *bucket_open(const struct s3_settings *settings, const char *role)
{
    struct bucket *bucket = g_new0(struct bucket, 1);
    bucket->s3 = s3_open(settings, role);
    bucket->condemned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return bucket;
}

void bucket_close(struct bucket *bucket)
{
    if (!bucket)
        return;
    s3_close(bucket->s3);
    g_hash_table_unref(bucket->condemned);
    g_mutex_clear(&bucket->lock);
    g_free(bucket);
}

struct s3 *bucket_client(const struct bucket *bucket)
{
    return bucket->s3;
}

/* ---- Names ---- */

/* Those of one key sort by age. */
static char *name_of(const struct artifact_entry *entry)
{
    return g_strdup_printf(ARTIFACTS "%s/%019" PRId64 "-%08" PRIx32, entry->key, entry->put_at_ns,
                           entry->nonce);
}

/* False for an object that something else has put there. */
static bool read_name(const char *name, struct artifact_entry *entry)
{
    const char *key = name + strlen(ARTIFACTS);
    if (g_strlcpy(entry->key, key, sizeof entry->key) <= ARTIFACT_KEY_LENGTH ||
        artifact_key_fault(entry->key))
        return false;
    char *end = NULL;
    entry->put_at_ns = g_ascii_strtoll(key + ARTIFACT_KEY_LENGTH + 1, &end, 10);
    entry->nonce = *end ? (uint32_t)g_ascii_strtoull(end + 1, NULL, 16) : 0;
    g_autofree char *spelt = name_of(entry);
    return g_str_equal(spelt, name);
}

static bool is_condemned(struct bucket *bucket, const char *name)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&bucket->lock);
    return g_hash_table_contains(bucket->condemned, name);
}

static bool list(struct bucket *bucket, const char *start, char **cursor, GArray *entries,
                 struct s3_effort effort, struct sc_error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!s3_list(bucket->s3, start, cursor, names, effort, error))
        return false;
    for (unsigned i = 0; i < names->len; i++) {
        struct artifact_entry entry;
        if (read_name(names->pdata[i], &entry) && !is_condemned(bucket, names->pdata[i]))
            g_array_append_val(entries, entry);
    }
    return true;
}

bool bucket_list(struct bucket *bucket, char **cursor, GArray *entries, struct s3_effort effort,
                 struct sc_error *error)
{
    return list(bucket, ARTIFACTS, cursor, entries, effort, error);
}

/* The objects of one key, or NULL. */
static GArray *entries_of(struct bucket *bucket, const char *key, struct s3_effort effort,
                          struct sc_error *error)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct artifact_entry));
    g_autofree char *start = g_strconcat(ARTIFACTS, key, "/", NULL), *cursor = NULL;
    do {
        if (!list(bucket, start, &cursor, entries, effort, error))
            return NULL;
    } while (cursor);
    return g_steal_pointer(&entries);
}

static GPtrArray *list_users(struct bucket *bucket, struct s3_effort effort, struct sc_error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *cursor = NULL;
    return s3_list(bucket->s3, USERS, &cursor, names, effort, error) ? g_steal_pointer(&names)
                                                                     : NULL;
}

bool bucket_check(struct bucket *bucket, struct s3_effort effort, struct sc_error *error)
{
    g_autoptr(GPtrArray) users = list_users(bucket, effort, error);
    return users != NULL;
}

/* ---- Removing ---- */

static bool remove_object(struct bucket *bucket, const char *name, struct s3_effort effort,
                          struct sc_error *error)
{
    struct sc_error fault;
    return s3_do(bucket->s3, &(struct s3_request){"DELETE", .object = name}, effort, &fault) ||
           fault.code == SC_CODE_NOT_FOUND || sc_fail(error, fault.code, "%s", fault.message);
}

/* Of puts that meet, the one with the last name is removed by none. What this leaves costs only
 * room, until the next put of the key or the end of its last use. */
static void remove_older(struct bucket *bucket, const struct artifact_entry *kept,
                         struct wanted wanted)
{
    struct s3_effort effort = {wanted, tidying_patience_ns};
    struct sc_error ignored;
    g_autofree char *kept_name = name_of(kept);
    g_autoptr(GArray) entries = entries_of(bucket, kept->key, effort, &ignored);
    for (unsigned i = 0; entries && i < entries->len; i++) {
        g_autofree char *name = name_of(&g_array_index(entries, struct artifact_entry, i));
        if (strcmp(name, kept_name) < 0 && !remove_object(bucket, name, effort, &ignored))
            return;
    }
}

void bucket_condemn(struct bucket *bucket, const struct artifact_entry *entry)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&bucket->lock);
    g_hash_table_add(bucket->condemned, name_of(entry));
}

/* Forgets `removed`, which may be NULL, and gives another or NULL. The caller frees it. */
static char *next_condemned(struct bucket *bucket, const char *removed)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&bucket->lock);
    if (removed)
        g_hash_table_remove(bucket->condemned, removed);
    GHashTableIter names;
    void *name = NULL;
    g_hash_table_iter_init(&names, bucket->condemned);
    return g_hash_table_iter_next(&names, &name, NULL) ? g_strdup(name) : NULL;
}

bool bucket_remove_condemned(struct bucket *bucket, struct s3_effort effort, struct sc_error *error)
{
    for (char *next = next_condemned(bucket, NULL); next;) {
        g_autofree char *name = next;
        if (!remove_object(bucket, name, effort, error))
            return false;
        next = next_condemned(bucket, name);
    }
    return true;
}

bool bucket_enrol(struct bucket *bucket, const char *user, struct s3_effort effort,
                  struct sc_error *error)
{
    g_autofree char *own = g_strconcat(USERS, user, NULL);
    if (!s3_do(bucket->s3, &(struct s3_request){"PUT", .object = own}, effort, error))
        return false;
    g_autoptr(GPtrArray) users = list_users(bucket, effort, error);
    for (unsigned i = 0; users && i < users->len; i++) {
        const char *name = users->pdata[i];
        if (!g_str_equal(name, own) && !g_str_has_suffix(name, "/"))
            return sc_fail(error, SC_CODE_CONFLICT,
                           "another data folder uses %s too; if that one is gone for good, delete "
                           "the object %s%s",
                           s3_address(bucket->s3), s3_address(bucket->s3), name);
    }
    return users != NULL;
}

/* ---- Putting and getting ---- */

bool bucket_put(struct bucket *bucket, file_t file, const struct artifact *artifact,
                int64_t put_at_ns, struct s3_effort effort, struct sc_error *error)
{
    struct artifact_entry entry = {.put_at_ns = put_at_ns, .nonce = g_random_int()};
    g_strlcpy(entry.key, artifact->key, sizeof entry.key);
    g_autofree char *name = name_of(&entry);
    struct s3_payload payload = {.file = file, .bytes = artifact->bytes, .sha256 = artifact->key};
    if (!s3_upload(bucket->s3, name, payload, effort, error))
        return false;
    remove_older(bucket, &entry, effort.wanted);
    return true;
}

static bool download(struct bucket *bucket, const struct artifact_entry *entry, file_t file,
                     struct s3_effort effort, struct sc_error *error)
{
    g_autofree char *name = name_of(entry);
    struct artifact found;
    if (!s3_do(bucket->s3, &(struct s3_request){"GET", name, .destination = &file}, effort,
               error) ||
        !file_digest(file, effort.wanted, &found, error))
        return false;
    return g_str_equal(found.key, entry->key) ||
           sc_fail(error, SC_CODE_INVALID, ARTIFACT_DAMAGED, s3_address(bucket->s3), name);
}

/* Another try follows an object that a later put has replaced since the listing; and, once, content
 * that may have been damaged on its way. */
bool bucket_get(struct bucket *bucket, const char *key, file_t file, int64_t *put_at_ns,
                struct s3_effort effort, struct sc_error *error)
{
    struct sc_error fault = {0};
    for (int tries = 0, damaged = 0; tries < GET_TRIES_MAX && damaged < 2; tries++) {
        g_autoptr(GArray) entries = entries_of(bucket, key, effort, error);
        if (!entries)
            return false;
        if (entries->len == 0)
            return sc_fail(error, SC_CODE_NOT_FOUND, "there is no artifact %s in %s", key,
                           s3_address(bucket->s3));
        const struct artifact_entry *newest =
            &g_array_index(entries, struct artifact_entry, entries->len - 1);
        *put_at_ns = newest->put_at_ns;
        if (download(bucket, newest, file, effort, &fault))
            return true;
        if (fault.code == SC_CODE_UNAVAILABLE)
            break;
        damaged += fault.code == SC_CODE_INVALID;
    }
    return sc_fail(error, fault.code == SC_CODE_INVALID ? SC_CODE_INVALID : SC_CODE_UNAVAILABLE,
                   "%s", fault.message);
}
