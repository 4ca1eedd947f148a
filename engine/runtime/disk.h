/* disk.h: whether a folder's disk has room, and names that outlast a power loss. */
#pragma once

#include <stdbool.h>

enum {
    /* With less free, no new work is taken, so that what is open can finish. */
    DISK_RESERVE_MIB = 64,
    /* With less free, the roles are not started. */
    DISK_FLOOR_MIB = 8,
};

/* One cheap system call. False if the file system does not say. */
bool disk_has_less_than(const char *folder, int mib);

/* The same, or a small synced write there fails for want of room or with an I/O error, which also
 * finds a quota, a lack of inodes and a failing device. Makes the folder if need be. */
bool disk_is_full(const char *folder, int mib);

/* Syncs the folder and each above it that may be read. Fails with errno. */
bool disk_sync_names(const char *folder);
