/* db_internal.h: what db.c and db_open.c share. */
#pragma once

#include "engine/runtime/db.h"

struct db {
    sqlite3 *sqlite;
    char *path;
    GHashTable *statements; /* by their text */
    int lock_fd;            /* -1 for a reader */
    struct sc_error fault;
};

/* Poisons the transaction with SQLite's own last error. */
void db_fail_as_sqlite_says(struct db *db);
