/* db_internal.h: what db.c and db_open.c share. */
#pragma once

#include <stdatomic.h>

#include "engine/runtime/db.h"

struct db {
    sqlite3 *sqlite;
    char *path;
    GHashTable *statements; /* by their text */
    int lock_fd;            /* -1 for a reader */
    atomic_int log_pages;   /* a writer's: 0 once a checkpoint has copied them all */
    struct sc_error fault;
};

/* Each poisons the transaction; the first with SQLite's own last error. */
void db_fail_as_sqlite_says(struct db *db);
void db_fail_with_status(struct db *db, int status, const char *cause);
void db_fail_as_damaged(struct db *db, const char *finding);

/* Whether the close leaves the file and its log alone, where it would checkpoint. */
void db_keep_as_found(struct db *db, bool keep);

/* Leaves checkpoints to db_checkpoint_if_due(), where SQLite would make them within a commit. */
void db_watch_log(struct db *db);
