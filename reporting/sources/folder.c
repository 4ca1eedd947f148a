#include "reporting/sources/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>

enum { COARSEST_TICK_S = 2 }; /* of a file system's clock */

static bool refuse_errno(const char *folder, struct sc_error *error)
{
    if (errno == ENOENT || errno == ENOTDIR)
        return sc_fail(error, SC_CODE_NOT_FOUND, "there is no such file in the sources folder, %s",
                       folder);
    bool lasting = errno == EACCES || errno == ELOOP || errno == ENAMETOOLONG;
    return sc_fail(error, lasting ? SC_CODE_INVALID : SC_CODE_UNAVAILABLE, "cannot open it: %s",
                   g_strerror(errno));
}

static char *path_of_descriptor(file_t file)
{
    return g_strdup_printf("/proc/self/fd/%d", file);
}

static bool is_below(const char *folder, const char *descriptor_path)
{
    g_autofree char *root = realpath(folder, NULL);
    g_autofree char *place = g_file_read_link(descriptor_path, NULL);
    if (!root || !place || !g_str_has_prefix(place, root))
        return false;
    return strcmp(root, "/") == 0 || place[strlen(root)] == '/';
}

static bool open_below(const char *folder, const char *path, struct source_file *opened,
                       struct sc_error *error)
{
    opened->opened_at = time(NULL);
    /* O_PATH pins the file without opening it, so nothing can be swapped in after the checks,
     * and no FIFO or device is woken. */
    g_auto(file_t) pinned = open(path, O_PATH | O_CLOEXEC);
    if (pinned < 0 || fstat(pinned, &opened->status) != 0)
        return refuse_errno(folder, error);
    g_autofree char *descriptor_path = path_of_descriptor(pinned);
    if (!is_below(folder, descriptor_path))
        return sc_fail(error, SC_CODE_INVALID, "it leads out of the sources folder");
    if (!S_ISREG(opened->status.st_mode))
        return sc_fail(error, SC_CODE_INVALID, "it is %s, not a file",
                       S_ISDIR(opened->status.st_mode) ? "a folder" : "a pipe, socket or device");
    if (opened->status.st_size > SOURCE_BYTES_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE, "it is larger than the limit of %d GiB",
                       (int)(SOURCE_BYTES_MAX >> 30));
    opened->file = open(descriptor_path, O_RDONLY | O_CLOEXEC);
    return opened->file >= 0 || refuse_errno(folder, error);
}

bool folder_open(const char *folder, const char *name, struct source_file *opened,
                 struct sc_error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return open_below(folder, path, opened, error);
}

bool folder_open_beside(const char *folder, const struct source_file *file, const char *ending,
                        struct source_file *opened, struct sc_error *error)
{
    g_autofree char *descriptor_path = path_of_descriptor(file->file);
    g_autofree char *place = g_file_read_link(descriptor_path, NULL);
    if (!place)
        return fail_errno(error, "locate", "it");
    g_autofree char *path = g_strconcat(place, ending, NULL);
    return open_below(folder, path, opened, error);
}

bool folder_unchanged(const struct source_file *opened)
{
    const struct stat *then = &opened->status;
    struct stat now;
    return fstat(opened->file, &now) == 0 && now.st_size == then->st_size &&
           now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

/* A writer can put the time of modification back, but not that of the change of status. That one
 * is coarse, so it shows a second change only if the first is old enough. */
bool folder_surely_untouched(const struct source_file *opened)
{
    struct timespec then = opened->status.st_ctim;
    struct stat now;
    return then.tv_sec + COARSEST_TICK_S < opened->opened_at && fstat(opened->file, &now) == 0 &&
           now.st_ctim.tv_sec == then.tv_sec && now.st_ctim.tv_nsec == then.tv_nsec;
}

bool folder_refuse_change(struct sc_error *error)
{
    return sc_fail(error, SC_CODE_UNAVAILABLE, "it changed while it was being read");
}

bool folder_close(struct source_file *opened, bool went_well, struct sc_error *error)
{
    bool unchanged = folder_unchanged(opened);
    close(g_steal_fd(&opened->file));
    return unchanged ? went_well : folder_refuse_change(error);
}
