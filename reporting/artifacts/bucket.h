/* bucket.h: artifacts as objects in S3. Any number of threads and machines may use one bucket.
 *
 * Every put makes an object of its own, artifacts/KEY/INSTANT-NONCE, and then removes the older
 * ones of that key. S3 cannot remove an object only if it is still old; but as no name is written
 * twice, a removal cannot take a later put, however long it is delayed. */
#pragma once

#include "reporting/artifacts/s3/client.h"
#include "reporting/artifacts/store.h"

typedef struct bucket bucket_t;

/* The arguments are those of s3_open(). The close accepts NULL. */
struct bucket *bucket_open(const struct s3_settings *settings, const char *role);
void bucket_close(struct bucket *bucket);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bucket_t, bucket_close)

struct s3 *bucket_client(const struct bucket *bucket);

/* Whether it can be listed. */
SC_MUST_CHECK bool bucket_check(struct bucket *bucket, struct s3_effort effort,
                                struct sc_error *error);

/* `artifact` is the file's digest and size. */
SC_MUST_CHECK bool bucket_put(struct bucket *bucket, file_t file, const struct artifact *artifact,
                              int64_t put_at_ns, struct s3_effort effort, struct sc_error *error);

/* Replaces the file's content. Fails with `not_found`, and with `invalid` for content that has
 * another digest, which it leaves in the file. */
SC_MUST_CHECK bool bucket_get(struct bucket *bucket, const char *key, file_t file,
                              int64_t *put_at_ns, struct s3_effort effort, struct sc_error *error);

/* Adds a page of struct artifact_entry to `entries`. The cursor is that of s3_list(). */
SC_MUST_CHECK bool bucket_list(struct bucket *bucket, char **cursor, GArray *entries,
                               struct s3_effort effort, struct sc_error *error);

/* The first never waits, and hides the object from this process; the second removes all such. */
void bucket_condemn(struct bucket *bucket, const struct artifact_entry *entry);
SC_MUST_CHECK bool bucket_remove_condemned(struct bucket *bucket, struct s3_effort effort,
                                           struct sc_error *error);

/* Enters a database as one that names artifacts here. Fails with `conflict` if another has entered
 * too: then neither can tell what is unused. */
SC_MUST_CHECK bool bucket_enrol(struct bucket *bucket, const char *user, struct s3_effort effort,
                                struct sc_error *error);
