/* disk.h: whether a folder's disk has room, and names that outlast a power loss. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    /* With less free, no new work is taken, so that what is open can finish. */
    DISK_RESERVE_MIB = 64,
    /* With less free, the roles are not started. */
    DISK_FLOOR_MIB = 8,
};

/* Each is one cheap system call. If the file system does not say, they give -1 and false. */
int64_t disk_free_bytes(const char *folder);
bool disk_has_less_than(const char *folder, int mib);

/* It has less, or a small synced write there fails for want of room or with an I/O error, which
 * also finds a quota, a lack of inodes and a failing device. Makes the folder if need be. */
bool disk_is_full(const char *folder, int mib);

/* Syncs the folder and each above it that may be read. Fails with errno. */
bool disk_sync_names(const char *folder);
