#include "tools/ctl/server/backup.h"

#include <sys/stat.h>

#include "reporting/artifacts/bucket_note.h"
#include "reporting/artifacts/scratch.h"
#include "tools/common/places.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"
#include "tools/ctl/server/manifest.h"
#include "tools/ctl/server/snapshot.h"

#define UNFINISHED "incomplete"

struct backup {
    const char *data_dir, *stage;
    struct manifest *manifest;
    GHashTable *copied; /* the artifacts' paths */
    struct sc_arena *arena;
    struct bucket *bucket; /* or NULL */
};

static void list_artifact(struct backup *backup, struct manifest_file file, const char *place)
{
    /* One lost report must not keep all else from being backed up. */
    if (artifact_is_damaged(file.path, file.digest.key))
        complain("warning: %s is damaged in %s, and is copied as it is", file.path, place);
    file.path = sc_arena_copy(backup->arena, sc_span_of(file.path));
    g_array_append_val(backup->manifest->files, file);
    g_hash_table_add(backup->copied, (void *)file.path);
}

static bool copy_artifact(struct backup *backup, const char *path, struct sc_error *error)
{
    SC_ARENA(arena);
    struct manifest_file file = {.path = path};
    /* One that is gone was collected, so that nothing names it, or is in the bucket. */
    if (!digest_path(path_in(backup->data_dir, path, &arena), path_in(backup->stage, path, &arena),
                     &file.digest, error))
        return error->code == SC_CODE_NOT_FOUND;
    list_artifact(backup, file, "the data folder");
    return true;
}

static bool download_artifact(struct backup *backup, const char *key, struct sc_error *error)
{
    SC_ARENA(arena);
    struct manifest_file file = {.path = path_in(ARTIFACTS_FOLDER, key, &arena)};
    if (g_hash_table_contains(backup->copied, file.path))
        return true;
    const char *place = path_in(backup->stage, file.path, &arena);
    g_auto(file_t) copy = file_create(place, error);
    if (copy < 0)
        return false;
    if (!bucket_get(backup->bucket, key, copy, &(int64_t){0}, verb_effort(), error) &&
        error->code != SC_CODE_INVALID)
        return error->code == SC_CODE_NOT_FOUND &&
               (unlink(place) == 0 || fail_errno(error, "remove", place));
    if (!digest_path(place, NULL, &file.digest, error))
        return false;
    list_artifact(backup, file, "the bucket");
    return true;
}

static bool download_new_artifacts(struct backup *backup, struct sc_error *error)
{
    g_autoptr(GArray) entries = list_bucket(backup->bucket, error);
    for (unsigned i = 0; entries && i < entries->len; i++) {
        if (!download_artifact(backup, g_array_index(entries, struct artifact_entry, i).key, error))
            return false;
    }
    return entries != NULL;
}

/* The folder comes first, as files move from there to the bucket. */
static bool copy_new_artifacts(struct backup *backup, struct sc_error *error)
{
    g_autoptr(GPtrArray) paths = list_artifacts(backup->data_dir, error);
    for (unsigned i = 0; paths && i < paths->len; i++) {
        if (!g_hash_table_contains(backup->copied, paths->pdata[i]) &&
            !copy_artifact(backup, paths->pdata[i], error))
            return false;
    }
    return paths && (!backup->bucket || download_new_artifacts(backup, error));
}

static bool check_copy(const char *path, struct sc_error *error)
{
    /* Only a connection that may write removes the WAL that reading makes. */
    g_autoptr(sqlite3) copy = NULL;
    if (sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "%s: %s", path, sqlite3_errmsg(copy));
    return database_check(copy, false, error);
}

static bool list_database(struct backup *backup, const char *name, struct sc_error *error)
{
    const char *path = path_in(backup->stage, name, backup->arena);
    struct manifest_file file = {.path = name};
    if (!path_exists(path))
        return true;
    if (!check_copy(path, error) || !digest_path(path, NULL, &file.digest, error))
        return false;
    g_array_append_val(backup->manifest->files, file);
    return true;
}

/* An artifact that the snapshot names was there at its instant. If it is old, it was there all
 * through the first pass, though it may be collected straight after. If it came later, the second
 * pass has it, unless its report has outlived the retention, and so goes after a restore too. */
static bool copy_all(struct backup *backup, struct sc_error *error)
{
    g_auto(snapshot_t) snapshot = {0};
    if (!folder_make(path_in(backup->stage, ARTIFACTS_FOLDER, backup->arena), error) ||
        !copy_new_artifacts(backup, error) || !snapshot_take(&snapshot, backup->data_dir, error) ||
        !copy_new_artifacts(backup, error))
        return false;
    backup->manifest->taken_at_ns = snapshot.taken_at_ns;
    for (int i = 0; i < DATABASE_COUNT; i++) {
        const char *path = path_in(backup->stage, database_names[i], backup->arena);
        if (snapshot.databases[i] && !snapshot_save(&snapshot, i, path, error))
            return false;
    }
    for (int i = 0; i < DATABASE_COUNT; i++) {
        if (!list_database(backup, database_names[i], error))
            return false;
    }
    return true;
}

/* Until all is on disk it lies in a folder whose name says so, and that goes with any failure. */
static bool stage_and_finish(struct backup *backup, const char *unfinished, const char *folder,
                             struct sc_error *error)
{
    g_autoptr(scratch_t) stage = scratch_new(unfinished, error);
    if (!stage)
        return false;
    backup->stage = scratch_path(stage, "");
    if (!copy_all(backup, error) || !sync_folder(folder, error))
        return false;
    const char *files = path_in(folder, BACKUP_FILES, backup->arena);
    return (rename(backup->stage, files) == 0 || fail_errno(error, "make", files)) &&
           manifest_write(backup->manifest, folder, error) && sync_folder(folder, error);
}

static bool check_source(const char *data_dir, struct sc_error *error)
{
    SC_ARENA(arena);
    if (!check_not_restoring(data_dir, error))
        return false;
    for (int i = 0; i < DATABASE_COUNT; i++) {
        if (path_exists(path_in(data_dir, database_names[i], &arena)))
            return true;
    }
    return sc_fail(error, SC_CODE_INVALID,
                   "there is no database in %s; name the server's folder with --data DIR",
                   data_dir);
}

bool back_up(struct ctl *ctl, struct sc_error *error)
{
    if (!*ctl_operand(ctl, 0))
        return misuse(ctl, error, "DIR is empty");
    const char *data_dir = data_folder(ctl, error);
    if (!data_dir || !check_source(data_dir, error))
        return false;
    g_autofree char *folder = g_canonicalize_filename(ctl_operand(ctl, 0), NULL);
    if (!folder_is_empty(folder))
        return sc_fail(error, SC_CODE_CONFLICT,
                       "%s is not an empty folder; a backup replaces nothing, so name a new one",
                       folder);
    g_autoptr(bucket_t) bucket = NULL;
    if (!bucket_note_open(data_dir, &bucket, error))
        return false;
    interrupt_defer();
    const char *unfinished = path_in(folder, UNFINISHED, &ctl->arena);
    if (g_mkdir_with_parents(folder, 0700) != 0 || mkdir(unfinished, 0700) != 0)
        return fail_errno(error, "write in", folder);

    g_auto(manifest_t) manifest = manifest_new();
    g_autoptr(GHashTable) copied = g_hash_table_new(g_str_hash, g_str_equal);
    struct backup backup = {data_dir, NULL, &manifest, copied, &ctl->arena, bucket};
    bool finished = stage_and_finish(&backup, unfinished, folder, error);
    rmdir(unfinished);
    if (!finished)
        return sc_fail_within(error, "no backup was made");
    manifest_print(ctl, &manifest, "Backed up to", folder);
    return true;
}
