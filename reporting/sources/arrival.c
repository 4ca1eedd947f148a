#include "reporting/sources/arrival.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>

/* A copy may bring a time from a clock that is ahead, but its status changed by ours. */
static int64_t written_ns(const struct stat *status)
{
    int64_t modified_ns = file_instant_ns(status->st_mtim);
    return modified_ns > sc_wall_clock_ns() ? file_instant_ns(status->st_ctim) : modified_ns;
}

int64_t arrival_modified_ns(const struct source *source, const char *folder,
                            const struct source_file *opened)
{
    int64_t latest_ns = written_ns(&opened->status);
    struct source_file wal;
    struct sc_error absent;
    if (source->format != SOURCE_SQLITE ||
        !folder_open_beside(folder, opened, "-wal", &wal, &absent))
        return latest_ns;
    close(wal.file);
    return wal.status.st_size > 0 ? MAX(latest_ns, written_ns(&wal.status)) : latest_ns;
}

/* NFS and SMB refuse a lease whenever their server has not granted one, writer or no writer. */
static bool is_remote(file_t file)
{
    struct statfs system;
    return fstatfs(file, &system) != 0 || system.f_type == NFS_SUPER_MAGIC ||
           system.f_type == CIFS_SUPER_MAGIC || system.f_type == SMB2_SUPER_MAGIC;
}

/* Linux refuses a read lease on such a file. It answers only the file's owner and root; for anyone
 * else, time alone must tell. A writer that came during the lease would raise SIGIO, which ends a
 * process, so a signal that is ignored takes its place. */
static bool is_open_for_writing(file_t file)
{
    if (fcntl(file, F_SETSIG, SIGURG) != 0)
        return false;
    if (fcntl(file, F_SETLEASE, F_RDLCK) == 0) {
        fcntl(file, F_SETLEASE, F_UNLCK);
        return false;
    }
    return errno == EAGAIN && !is_remote(file);
}

static bool is_finished(const struct source *source, const char *folder,
                        const struct source_file *opened, struct sc_error *error)
{
    /* A database is held open for good, and its own locks guard each write. */
    bool is_database = source->format == SOURCE_SQLITE;
    if (!is_database && is_open_for_writing(opened->file))
        return sc_fail(error, SC_CODE_CONFLICT,
                       "it is still being written: a program has it open for writing");
    if (source->settle_ns > 0 &&
        sc_wall_clock_ns() - arrival_modified_ns(source, folder, opened) < source->settle_ns)
        return sc_fail(error, SC_CODE_CONFLICT,
                       "it is still being written: it has changed within the last %s%s",
                       sc_duration_text(source->settle_ns).text,
                       is_database ? "; to read a database that is always in use, give the source "
                                     "\"settle\": \"0s\""
                                   : "");
    /* A shell makes the file long before a slow command has anything to put in it. */
    return opened->status.st_size > 0 || source->wait_ns == 0 || source->allow_empty ||
           sc_fail(error, SC_CODE_NOT_FOUND, "the file is empty");
}

bool arrival_open(const struct source *source, const char *folder, const char *name,
                  struct source_file *opened, struct sc_error *error)
{
    if (!folder_open(folder, name, opened, error))
        return false;
    if (is_finished(source, folder, opened, error))
        return true;
    close(g_steal_fd(&opened->file));
    return false;
}

bool arrival_open_other(const char *folder, const char *name, struct source_file *opened,
                        struct sc_error *error)
{
    static const struct source plain = {.format = SOURCE_CSV, .settle_ns = 0};
    return arrival_open(&plain, folder, name, opened, error);
}
