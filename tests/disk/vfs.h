/* vfs.h: a disk under SQLite that keeps a trace of all that is done to it, in order with the
 * messages that the process sends. It can be made to fail. */
#pragma once

#include "tests/support/suite.h"

enum deed { DEED_WRITE, DEED_TRUNCATE, DEED_DELETE, DEED_SYNC, DEED_FAILED_SYNC, DEED_SEND };

struct event {
    enum deed deed;
    const char *name; /* of the file; for a send, "SUBJECT INSTANCE-ID BODY" */
    size_t offset;
    GBytes *bytes;
    bool syncs_folder;
};

/* Begins a trace, in which the folder's present files count as synced. */
void vfs_record(const char *folder);

/* Ends it, and gives its struct events to the caller. */
GPtrArray *vfs_stop(void);

bool vfs_has_sent(const char *pattern);

struct fault {
    enum deed deed; /* a write finds no room; a sync fails, and forgets what it should have saved */
    int after;      /* how many such go well first */
    bool lasts;     /* all that follows fails too, until vfs_mend() */
};
void vfs_plan(struct fault fault);
void vfs_mend(void);
bool vfs_has_failed(void);
