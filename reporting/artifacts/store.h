/* store.h: bulk data, kept in the data folder under the SHA-256 of its content, so that messages
 * carry only keys and work that is done twice leaves one artifact.
 *
 * Any number of threads and processes may use one store at once. Here and in the layers above,
 * `unavailable` is a fault of the machine that another attempt may not meet; any other code lies
 * in the input and will come again. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/names.h"
#include "reporting/artifacts/scratch.h"
#include "reporting/artifacts/wanted.h"

enum { ARTIFACT_KEY_LENGTH = 64 };

struct artifact {
    char key[ARTIFACT_KEY_LENGTH + 1]; /* the digest, in lower-case hexadecimal */
    int64_t bytes;
};

sc_text_check artifact_key_fault;

struct artifact_store;

/* Makes its folders, and removes what killed processes left unfinished. */
struct artifact_store *artifact_store_open(const char *data_dir, struct sc_error *error);

/* Accepts NULL. */
void artifact_store_close(struct artifact_store *store);

/* Whether work that has failed, and has removed its scratch, should wait for room and not count as
 * an attempt. What fails on a disk that then has room was too large for it. */
bool artifact_store_is_full(const struct artifact_store *store);

/* A folder in which to make artifacts. */
struct scratch *artifact_scratch(struct artifact_store *store, struct sc_error *error);

/* Takes a finished file out of a scratch folder. On success the artifact is on disk for good. */
SC_MUST_CHECK bool artifact_put(struct artifact_store *store, const char *path,
                                struct wanted wanted, struct artifact *artifact,
                                struct sc_error *error);

/* The path of a local file with the artifact's content, only to read, and to be opened within
 * minutes. The caller frees the text. Fails with `invalid` for what is no key or a file that is
 * damaged, and with `not_found`. Like a put it may wait for the network, so it is not for a turn.
 */
char *artifact_fetch(struct artifact_store *store, const char *key, struct wanted wanted,
                     struct sc_error *error);

/* For a turn: whether an artifact that was put or fetched moments ago has not been discarded since.
 * It reads nothing, and never waits. */
bool artifact_is_at_hand(const struct artifact_store *store, const char *key);

/* ---- Removing ---- */

struct artifact_key {
    char text[ARTIFACT_KEY_LENGTH + 1];
};

/* Over every artifact that is there from the start of the walk to its end, in no order. */
typedef struct artifact_walk artifact_walk_t;
struct artifact_walk *artifact_walk(struct artifact_store *store, struct sc_error *error);
bool artifact_next(struct artifact_walk *walk, struct artifact_key *key);
void artifact_walk_end(struct artifact_walk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(artifact_walk_t, artifact_walk_end)

/* Instants on the wall clock. */
struct artifact_ages {
    int64_t from_ns, until_ns;
};

/* When it was last put, without reading it; -1 if it is not there. */
int64_t artifact_put_at(const struct artifact_store *store, const char *key);

/* Moves an artifact into `bin` if it was last put at such a time, and says whether it did. That is
 * quick whatever its size, never waits, and never takes one that is being put again. */
bool artifact_discard(struct artifact_store *store, const char *key, struct artifact_ages ages,
                      struct scratch *bin);
