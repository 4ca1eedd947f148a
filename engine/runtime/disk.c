#include "engine/runtime/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/statvfs.h>
#include <unistd.h>

int64_t disk_free_bytes(const char *folder)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || disk.f_blocks == 0)
        return -1;
    return (int64_t)(disk.f_bavail * disk.f_frsize);
}

bool disk_has_less_than(const char *folder, int mib)
{
    int64_t bytes = disk_free_bytes(folder);
    return bytes >= 0 && bytes < (int64_t)mib << 20;
}

/* Each of these gives errno, or 0. */

static int sync_and_close(int fd)
{
    int fault = fsync(fd) == 0 ? 0 : errno;
    close(fd);
    return fault;
}

static int try_writing(const char *folder)
{
    /* One name for all, so that kills cannot leave more than one file behind. */
    g_autofree char *path = g_build_filename(folder, ".probe", NULL);
    int fd = g_mkdir_with_parents(folder, 0700) == 0
                 ? open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)
                 : -1;
    if (fd < 0)
        return errno;
    unlink(path);
    int fault = write(fd, "", 1) == 1 ? 0 : errno;
    int sync_fault = sync_and_close(fd);
    return fault ? fault : sync_fault;
}

bool disk_is_full(const char *folder, int mib)
{
    int fault = try_writing(folder);
    return fault == ENOSPC || fault == EDQUOT || fault == EFBIG || fault == EIO ||
           (fault == 0 && disk_has_less_than(folder, mib));
}

bool disk_sync_names(const char *folder)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
        *end = '\0';
        int fd = open(*path ? path : "/", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        errno = fd < 0 ? 0 : sync_and_close(fd);
        /* A file system that is only mounted on may have no sync. */
        if (errno != 0 && errno != EINVAL && errno != EROFS)
            return false;
    }
    return true;
}
