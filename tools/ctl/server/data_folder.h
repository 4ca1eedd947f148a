/* data_folder.h: a server's files, for the verbs that read them and not its subjects. */
#pragma once

#include <sqlite3.h>

#include "reporting/artifacts/bucket.h"
#include "tools/ctl/ctl.h"

enum { DATABASE_COUNT = 4 };
extern const char *const database_names[DATABASE_COUNT];

/* Absolute, and the arena's. Fails if the user names a broker that may be another folder's. */
const char *data_folder(struct ctl *ctl, struct sc_error *error);

const char *path_in(const char *folder, const char *name, struct sc_arena *arena);
bool path_exists(const char *path);

/* True too for one that is not there. */
bool folder_is_empty(const char *path);

/* The paths of the store's files, relative to the data folder. The caller releases the array. */
GPtrArray *list_artifacts(const char *data_dir, struct sc_error *error);

/* For a verb's requests to the folder's bucket: some seconds, or until an interrupt. */
struct s3_effort verb_effort(void);

/* Of struct artifact_entry. The caller releases the array. */
GArray *list_bucket(struct bucket *bucket, struct sc_error *error);

/* Whether the name of an artifact, which is its digest, is another than that of its content. */
bool artifact_is_damaged(const char *path, const char *sha256);

/* Only the server may write or checkpoint: a second writer can make SQLite lose pages. */
sqlite3 *database_open_read_only(const char *path, struct sc_error *error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)

/* Reads every page; with `thorough`, holds each index against its table too. */
SC_MUST_CHECK bool database_check(sqlite3 *database, bool thorough, struct sc_error *error);

/* Fails with what SQLite says of the connection's last call. */
bool fail_as_database(sqlite3 *database, struct sc_error *error);

/* "12.3 MB". */
const char *size_text(uint64_t bytes, struct sc_arena *arena);
