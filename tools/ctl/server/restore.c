/* The files are checked as they are copied into a staging folder, and then moved into place. No
 * server starts while that folder is there, so none sees a part of them. */
#include "scheduler/scheduler.h"
#include "tools/ctl/server/backup.h"

#include <fcntl.h>
#include <sys/file.h>

#include "engine/engine.h"
#include "reporting/artifacts/file.h"
#include "reporting/artifacts/scratch.h"
#include "reporting/reporting.h"
#include "tools/common/places.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"
#include "tools/ctl/server/manifest.h"

struct restoring {
    const char *backup_dir, *data_dir;
    const struct manifest *manifest;
    struct sc_arena *arena;
};

static const char *database_path(const struct restoring *restoring, int index, const char *suffix)
{
    return sc_arena_printf(restoring->arena, "%s/%s%s", restoring->data_dir, database_names[index],
                           suffix);
}

static void close_lock(void *lock)
{
    close(*(int *)lock);
}

/* The locks that a server's roles take. */
static bool lock_databases(const struct restoring *restoring, GArray *locks, struct sc_error *error)
{
    if (!folder_make(restoring->data_dir, error))
        return false;
    for (int i = 0; i < DATABASE_COUNT; i++) {
        int lock = open(database_path(restoring, i, ".lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (lock < 0)
            return fail_errno(error, "write in", restoring->data_dir);
        g_array_append_val(locks, lock);
        if (flock(lock, LOCK_EX | LOCK_NB) != 0)
            return sc_fail(error, SC_CODE_CONFLICT,
                           "%s is in use; stop its server, and restore to a new folder with --data",
                           restoring->data_dir);
    }
    return true;
}

/* SQLite would apply a WAL that was left behind to the restored file. */
static bool check_vacant(const struct restoring *restoring, struct sc_error *error)
{
    bool vacant = folder_is_empty(path_in(restoring->data_dir, ARTIFACTS_FOLDER, restoring->arena));
    for (int i = 0; i < DATABASE_COUNT; i++)
        vacant = vacant && !path_exists(database_path(restoring, i, "")) &&
                 !path_exists(database_path(restoring, i, "-wal"));
    return vacant || sc_fail(error, SC_CODE_CONFLICT,
                             "%s has data, and a restore replaces none; move that folder away, or "
                             "name a new one with --data",
                             restoring->data_dir);
}

/* `stage` is NULL only to check. */
static bool copy_checked(const struct restoring *restoring, const char *stage,
                         struct sc_error *error)
{
    const char *files = path_in(restoring->backup_dir, BACKUP_FILES, restoring->arena);
    for (unsigned i = 0; i < restoring->manifest->files->len; i++) {
        SC_ARENA(arena);
        const struct manifest_file *file =
            &g_array_index(restoring->manifest->files, struct manifest_file, i);
        const char *path = path_in(files, file->path, &arena);
        struct artifact found;
        if (!digest_path(path, stage ? path_in(stage, file->path, &arena) : NULL, &found, error))
            return false;
        if (strcmp(found.key, file->digest.key) != 0)
            return sc_fail(error, SC_CODE_INVALID, "%s %s; use another backup", path,
                           found.bytes < file->digest.bytes
                               ? "was cut short"
                               : "has changed since the backup was made");
    }
    return true;
}

static bool move(const char *from, const char *to, struct sc_error *error)
{
    return rename(from, to) == 0 || errno == ENOENT || fail_errno(error, "move", from);
}

static bool move_all(const char *from, const char *to, struct sc_error *error)
{
    SC_ARENA(arena);
    for (int i = 0; i < DATABASE_COUNT; i++) {
        const char *name = database_names[i];
        if (!move(path_in(from, name, &arena), path_in(to, name, &arena), error))
            return false;
    }
    return move(path_in(from, ARTIFACTS_FOLDER, &arena), path_in(to, ARTIFACTS_FOLDER, &arena),
                error);
}

/* All that is in the folder came from a restore that was killed, as no server has run since. */
static bool clear_leftovers(const struct restoring *restoring, const char *staging,
                            struct sc_error *error)
{
    g_autoptr(scratch_t) bin = scratch_new(staging, error);
    return bin && move_all(restoring->data_dir, scratch_path(bin, ""), error);
}

static bool leave_marker(const struct restoring *restoring, const char *name,
                         struct sc_error *error)
{
    return file_save(path_in(restoring->data_dir, name, restoring->arena), SC_LITERAL(""), error);
}

static bool stage_and_move(const struct restoring *restoring, const char *staging,
                           struct sc_error *error)
{
    g_autoptr(scratch_t) stage = scratch_new(staging, error);
    if (!stage || !folder_make(scratch_path(stage, ARTIFACTS_FOLDER), error) ||
        !copy_checked(restoring, scratch_path(stage, ""), error))
        return false;
    return leave_marker(restoring, ENGINE_PAUSE_MARKER, error) &&
           leave_marker(restoring, SCHEDULER_RESTORE_MARKER, error) &&
           leave_marker(restoring, REPORTING_HOLD_MARKER, error) && sync_folder(staging, error) &&
           move_all(scratch_path(stage, ""), restoring->data_dir, error) &&
           sync_folder(staging, error);
}

static bool put_back(const struct restoring *restoring, struct sc_error *error)
{
    g_autoptr(GArray) locks = g_array_new(false, false, sizeof(int));
    g_array_set_clear_func(locks, close_lock);
    g_autofree char *staging = restore_staging_path(restoring->data_dir);
    if (!lock_databases(restoring, locks, error) ||
        (path_exists(staging) && !clear_leftovers(restoring, staging, error)) ||
        !check_vacant(restoring, error))
        return false;
    interrupt_defer();
    if (!folder_make(staging, error))
        return false;
    if (stage_and_move(restoring, staging, error))
        return (rmdir(staging) == 0 || fail_errno(error, "remove", staging)) &&
               sync_folder(restoring->data_dir, error);
    struct sc_error partly_moved;
    if (check_vacant(restoring, &partly_moved))
        rmdir(staging);
    return sc_fail_within(error, "nothing was restored");
}

bool restore(struct ctl *ctl, struct sc_error *error)
{
    g_auto(manifest_t) manifest = manifest_new();
    struct restoring restoring = {ctl_operand(ctl, 0), NULL, &manifest, &ctl->arena};
    if (!manifest_read(&manifest, restoring.backup_dir, &ctl->arena, error))
        return false;
    if (ctl_flag(ctl, "check")) {
        if (!copy_checked(&restoring, NULL, error))
            return false;
        manifest_print(ctl, &manifest, "A whole backup is in", restoring.backup_dir);
        return true;
    }
    restoring.data_dir = data_folder(ctl, error);
    if (!restoring.data_dir || !put_back(&restoring, error))
        return false;
    manifest_print(ctl, &manifest, "Restored to", restoring.data_dir);
    if (!ctl->json)
        say("Its server will come up paused. Steps that ran after that time will be sent again: "
            "look at the open runs, and then `engine-ctl resume --all`.");
    return true;
}
