/* snapshot.h: all of a data folder's databases as they were at one instant, while a server writes.
 *
 * That is what a kill -9 at that instant would have left, from which every role can go on. Copies
 * from different instants would not do in any order: with the engine's the newer, a step is done
 * whose work reporting lacks; with reporting's, a workflow is owed an outcome that was delivered.
 */
#pragma once

#include "tools/ctl/server/data_folder.h"

typedef struct snapshot {
    sqlite3 *databases[DATABASE_COUNT]; /* NULL for one that the folder lacks */
    int64_t taken_at_ns;
} snapshot_t;

/* The caller releases it in any case. Until then the server's WALs can only grow. */
SC_MUST_CHECK bool snapshot_take(struct snapshot *snapshot, const char *data_dir,
                                 struct sc_error *error);

/* Writes one database to a new private file, unsynced, and lets go of it. Stops at an interrupt. */
SC_MUST_CHECK bool snapshot_save(struct snapshot *snapshot, int index, const char *path,
                                 struct sc_error *error);

void snapshot_release(struct snapshot *snapshot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(snapshot_t, snapshot_release)
