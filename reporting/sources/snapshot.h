/* snapshot.h: a private copy of a SQLite file that others may be using, as of one commit.
 *
 * To open the file itself would leave a -shm and a -wal file of ours beside it, follow their links
 * anywhere, and hold up its writers for as long as a query takes. */
#pragma once

#include "reporting/artifacts/tables.h"
#include "reporting/sources/folder.h"
#include "reporting/sources/gathered.h"

/* Copies to `path`, guards its views, and gives a connection that only reads. Fills in the digests.
 * Fails with `conflict` if a writer is in the way. */
sqlite3 *snapshot_open(const struct source_file *database, const char *path,
                       const struct gathering *gathering, struct gathered *gathered,
                       struct sc_error *error);
