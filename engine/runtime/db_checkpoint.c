#include "engine/runtime/db_internal.h"

/* Pages of 4 KiB. Both are below journal_size_limit, so that the log's file keeps its length. */
enum { DUE_PAGES = 4096, OVERDUE_PAGES = 6144 };

static int note_commit(void *db, sqlite3 *sqlite G_GNUC_UNUSED, const char *schema G_GNUC_UNUSED,
                       int log_pages)
{
    ((struct db *)db)->log_pages = log_pages;
    return SQLITE_OK;
}

void db_watch_log(struct db *db)
{
    if (db_is_sound(db))
        sqlite3_wal_hook(db->sqlite, note_commit, db);
}

/* A checkpoint that fails loses nothing, since the log stays whole. It is tried again. */
void db_checkpoint_if_due(struct db *db)
{
    int pages = 0, copied = 0;
    if (db->log_pages >= DUE_PAGES &&
        sqlite3_wal_checkpoint_v2(db->sqlite, "main", SQLITE_CHECKPOINT_PASSIVE, &pages, &copied) ==
            SQLITE_OK &&
        copied == pages)
        db->log_pages = 0;
}

bool db_checkpoint_is_overdue(const struct db *db)
{
    return db->log_pages >= OVERDUE_PAGES;
}
