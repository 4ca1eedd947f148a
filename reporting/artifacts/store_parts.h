/* store_parts.h: what the files of the store share. */
#pragma once

#include "reporting/artifacts/bucket.h"
#include "reporting/artifacts/shelf.h"

struct artifact_store {
    char *scratch;
    struct shelf *kept; /* with a bucket, only what has still to go there */

    /* The rest is zeros without a bucket. */
    struct bucket *bucket;
    struct shelf *copies;
    int64_t patience_ns, copies_bytes_max;
    char *user; /* the name under which the data folder enrols, once it is settled */

    GMutex lock;
    GPtrArray *uploads; /* the keys that are on their way to the bucket, each once for each put */
    int64_t trim_due_ns;
};

/* The halves of artifact_put() and artifact_fetch() that need a bucket. `file` is open at `path`,
 * and `put_at_ns` is when the artifact came to be. */
SC_MUST_CHECK bool store_upload(struct artifact_store *store, const char *path, file_t file,
                                const struct artifact *artifact, int64_t put_at_ns,
                                struct wanted wanted, struct sc_error *error);
char *store_find_or_download(struct artifact_store *store, const char *key, struct wanted wanted,
                             struct sc_error *error);

/* Downloads it, though there may be a copy. */
SC_MUST_CHECK bool store_refresh(struct artifact_store *store, const char *key,
                                 struct wanted wanted, struct sc_error *error);

bool store_is_uploading(struct artifact_store *store, const char *key);

/* For work on which no person waits. */
struct s3_effort store_effort(const struct artifact_store *store, struct wanted wanted);

/* Keeps the copies to their budget. Cheap if it has just been done. */
void store_trim(struct artifact_store *store);
