/* store.h: bulk data, kept under the SHA-256 of its content, so that messages carry only keys and
 * work that is done twice leaves one artifact. It is in the data folder, or else in an S3 bucket,
 * of which the data folder then has only copies.
 *
 * Any number of threads and processes may use one store at once. Here and in the layers above,
 * `unavailable` is a fault of the machine that another attempt may not meet; any other code lies
 * in the input and will come again. A step waits out a fault of S3 for as long as the settings
 * say, and other work for some seconds. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/names.h"
#include "reporting/artifacts/s3/settings.h"
#include "reporting/artifacts/scratch.h"
#include "reporting/artifacts/wanted.h"

#define ARTIFACTS_FOLDER "artifacts"

/* A format that takes the artifact's place, in two parts. */
#define ARTIFACT_DAMAGED                                                                           \
    "the artifact %s%s is damaged: its content no longer has that digest; copy it from a backup "  \
    "into the data folder's " ARTIFACTS_FOLDER "/, or run the report again"

enum { ARTIFACT_KEY_LENGTH = 64 };

struct artifact {
    char key[ARTIFACT_KEY_LENGTH + 1]; /* the digest, in lower-case hexadecimal */
    int64_t bytes;
};

sc_text_check artifact_key_fault;

struct artifact_store;

/* Makes its folders, and removes what killed processes left unfinished. It uses no network. `s3`
 * has been checked, and is NULL, or names no bucket, for the data folder alone. `role` is for the
 * log, and is borrowed. */
struct artifact_store *artifact_store_open(const char *data_dir, const struct s3_settings *s3,
                                           const char *role, struct sc_error *error);

/* Accepts NULL. */
void artifact_store_close(struct artifact_store *store);

/* Fails if S3 refuses the settings or the credentials, but not if it is only down. */
SC_MUST_CHECK bool artifact_store_check(struct artifact_store *store, struct sc_error *error);

/* Whether work that has failed, and has removed its scratch, should wait for room and not count as
 * an attempt. What fails on a disk that then has room was too large for it. */
bool artifact_store_is_full(const struct artifact_store *store);

/* A folder in which to make artifacts. */
struct scratch *artifact_scratch(struct artifact_store *store, struct sc_error *error);

/* Takes a finished file out of a scratch folder. On success the artifact is stored for good. */
SC_MUST_CHECK bool artifact_put(struct artifact_store *store, const char *path,
                                struct wanted wanted, struct artifact *artifact,
                                struct sc_error *error);

/* The path of a local file with the artifact's content, only to read, and to be opened within
 * minutes. The caller frees the text. Fails with `invalid` for what is no key or a file that is
 * damaged, and with `not_found`. Like a put it may wait for the network, so it is not for a turn.
 */
char *artifact_fetch(struct artifact_store *store, const char *key, struct wanted wanted,
                     struct sc_error *error);

/* Whether it can stand in for a put: it is whole where other machines would read it, so with a
 * bucket it is downloaded. */
bool artifact_is_kept(struct artifact_store *store, const char *key, struct wanted wanted);

/* For a turn: whether an artifact that was put or fetched moments ago has not been discarded since.
 * It reads nothing, and never waits. */
bool artifact_is_at_hand(const struct artifact_store *store, const char *key);

/* ---- For the one role whose database names the artifacts ---- */

/* Before any other use: records where they are. Fails if they were in a bucket, and now none is
 * given. */
SC_MUST_CHECK bool artifact_store_settle(struct artifact_store *store, const char *data_dir,
                                         const struct s3_settings *s3, struct sc_error *error);

/* With a bucket, moves there what lies in the data folder from a restore or from before S3, and
 * counts it. A fetch does the same for the one that it needs. It goes on past a damaged file. */
SC_MUST_CHECK bool artifact_move_to_bucket(struct artifact_store *store, struct wanted wanted,
                                           int64_t *moved, struct sc_error *error);

/* One putting of an artifact. In a bucket a key can have several. */
struct artifact_entry {
    char key[ARTIFACT_KEY_LENGTH + 1];
    int64_t put_at_ns; /* on the wall clock of the machine that put it */
    uint32_t nonce;
};

/* Over every artifact that is there from the start of the walk to its end, in no order. Fails with
 * `conflict` if another data folder shares the bucket. */
typedef struct artifact_walk artifact_walk_t;
struct artifact_walk *artifact_walk(struct artifact_store *store, struct wanted wanted,
                                    struct sc_error *error);

/* False at the end, or after a fault, which the finish tells. */
bool artifact_next(struct artifact_walk *walk, struct artifact_entry *entry);

/* Removes what the walk has seen, and says whether it did. It is for a turn: quick whatever the
 * size, and with no waiting. An artifact that has been put again since, or is being put, stays. */
bool artifact_discard(struct artifact_walk *walk, const struct artifact_entry *entry);

/* Gives back the room of all that was discarded. */
SC_MUST_CHECK bool artifact_walk_finish(struct artifact_walk *walk, struct sc_error *error);

void artifact_walk_free(struct artifact_walk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(artifact_walk_t, artifact_walk_free)
