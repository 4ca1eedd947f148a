/* data_folder.h: a server's files, for the verbs that read them and not its subjects. */
#pragma once

#include "reporting/artifacts/bucket.h"
#include "tools/ctl/ctl.h"
#include "tools/ctl/server/databases.h"

/* Absolute, and the arena's. Fails if the user names a broker that may be another folder's. */
const char *data_folder(struct ctl *ctl, struct sc_error *error);

const char *path_in(const char *folder, const char *name, struct sc_arena *arena);
bool path_exists(const char *path);

/* True too for one that is not there. */
bool folder_is_empty(const char *path);

/* The paths of the store's files, relative to the data folder. The caller releases the array. */
GPtrArray *list_artifacts(const char *data_dir, struct sc_error *error);

/* Of a file; or unless `copy_path` is NULL, of a new private copy of it there. Fails with
 * `not_found` if it is not there, and stops at an interrupt. */
SC_MUST_CHECK bool digest_path(const char *path, const char *copy_path, struct artifact *digest,
                               struct sc_error *error);

/* Returns once all that was written on the folder's file system is on disk. */
SC_MUST_CHECK bool sync_folder(const char *folder, struct sc_error *error);

/* For a verb's requests to the folder's bucket: some seconds, or until an interrupt. */
struct s3_effort verb_effort(void);

/* Of struct artifact_entry. The caller releases the array. */
GArray *list_bucket(struct bucket *bucket, struct sc_error *error);

/* Whether the name of an artifact, which is its digest, is another than that of its content. */
bool artifact_is_damaged(const char *path, const char *sha256);

/* "12.3 MB". */
const char *size_text(uint64_t bytes, struct sc_arena *arena);
