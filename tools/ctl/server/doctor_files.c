#include "tools/ctl/server/doctor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "engine/runtime/disk.h"
#include "reporting/artifacts/bucket_note.h"
#include "tools/common/places.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/server/data_folder.h"

enum { WARNING_MIB = 16 * DISK_RESERVE_MIB, WARNING_PERCENT = 5 };
/* A WAL is cut back to 32 MiB unless a reader holds it. */
enum { LONG_WAL_BYTES = 256 * 1000 * 1000 };

static uint64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static bool check_disk(struct checkup *checkup, const char *data_dir)
{
    struct sc_arena *arena = &checkup->ctl->arena;
    struct statvfs disk;
    if (statvfs(data_dir, &disk) != 0) {
        add_finding(checkup, "disk", VERDICT_FAULT, "Name the server's folder with --data DIR.",
                    "%s: %s", data_dir, g_strerror(errno));
        return false;
    }
    uint64_t left = disk.f_bavail * disk.f_frsize, total = disk.f_blocks * disk.f_frsize;
    enum verdict verdict = VERDICT_OK;
    if (left >> 20 < WARNING_MIB || left < total / 100 * WARNING_PERCENT)
        verdict = left >> 20 < DISK_RESERVE_MIB ? VERDICT_FAULT : VERDICT_WARNING;
    const char *advice =
        sc_arena_printf(arena,
                        "Make room: under %d MiB the server refuses new runs. A shorter "
                        "--retention slows its growth, but shrinks no database.",
                        DISK_RESERVE_MIB);
    add_finding(checkup, "disk", verdict, verdict == VERDICT_OK ? NULL : advice,
                "%s of %s are free for %s", size_text(left, arena), size_text(total, arena),
                data_dir);
    return true;
}

static void check_database(struct checkup *checkup, const char *path, const char *name)
{
    static const char if_damaged[] =
        "Stop the server, keep the folder, and `engine-ctl restore` a backup to a new one.";
    struct sc_arena *arena = &checkup->ctl->arena;
    struct sc_error error;
    uint64_t wal_bytes = size_of(sc_arena_printf(arena, "%s-wal", path));
    g_autoptr(sqlite3) database = database_open_read_only(path, &error);
    if (!database)
        add_finding(checkup, "integrity", VERDICT_FAULT, "Run this as the folder's owner.", "%s",
                    error.message);
    else if (!database_check(database, ctl_flag(checkup->ctl, "thorough") != NULL, &error))
        add_finding(checkup, "integrity", VERDICT_FAULT,
                    error.code == SC_CODE_INVALID ? if_damaged : NULL, "%s", error.message);
    else if (wal_bytes > LONG_WAL_BYTES)
        add_finding(checkup, "integrity", VERDICT_WARNING,
                    "Unless a backup is running, end the program that holds a read of it open.",
                    "%s is sound, but its WAL has grown to %s", name, size_text(wal_bytes, arena));
    else
        add_finding(checkup, "integrity", VERDICT_OK, NULL, "%s is sound (%s)", name,
                    size_text(size_of(path) + wal_bytes, arena));
}

static void check_artifacts(struct checkup *checkup, const char *data_dir)
{
    static const char advice[] =
        "Copy it from a backup's data/artifacts/, or run its report again.";
    struct sc_error error;
    int faults_before = checkup->faults;
    g_autoptr(GPtrArray) paths = list_artifacts(data_dir, &error);
    if (!paths) {
        add_finding(checkup, "integrity", VERDICT_FAULT, "Run this as the folder's owner.", "%s",
                    error.message);
        return;
    }
    for (unsigned i = 0; i < paths->len; i++) {
        SC_ARENA(arena);
        const char *path = paths->pdata[i];
        struct artifact found;
        bool read = digest_path(path_in(data_dir, path, &arena), NULL, &found, &error);
        if (read && artifact_is_damaged(path, found.key))
            add_finding(checkup, "integrity", VERDICT_FAULT, advice, "%s is damaged", path);
        else if (!read && error.code != SC_CODE_NOT_FOUND)
            add_finding(checkup, "integrity", VERDICT_FAULT, advice, "%s", error.message);
    }
    if (checkup->faults == faults_before)
        add_finding(checkup, "integrity", VERDICT_OK, NULL, "each of %s matches its digest",
                    count_text(paths->len, "artifact", &checkup->ctl->arena));
}

static bool check_objects(struct checkup *checkup, struct bucket *bucket, struct sc_error *error)
{
    int faults_before = checkup->faults;
    g_auto(file_t) file = open(g_get_tmp_dir(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file < 0)
        return fail_errno(error, "write in", g_get_tmp_dir());
    g_autoptr(GArray) entries = list_bucket(bucket, error);
    for (unsigned i = 0; entries && i < entries->len; i++) {
        const char *key = g_array_index(entries, struct artifact_entry, i).key;
        if (bucket_get(bucket, key, file, &(int64_t){0}, verb_effort(), error))
            continue;
        if (error->code == SC_CODE_UNAVAILABLE)
            return false;
        if (error->code == SC_CODE_INVALID)
            add_finding(checkup, "integrity", VERDICT_FAULT,
                        "Reports that need it fail until then.", "%s", error->message);
    }
    if (entries && checkup->faults == faults_before)
        add_finding(checkup, "integrity", VERDICT_OK, NULL,
                    "each of %s in the bucket matches its digest",
                    count_text(entries->len, "artifact", &checkup->ctl->arena));
    return entries != NULL;
}

static void check_bucket(struct checkup *checkup, const char *data_dir)
{
    struct sc_error error;
    g_autoptr(bucket_t) bucket = NULL;
    bool noted = bucket_note_open(data_dir, &bucket, &error);
    if (noted && !bucket)
        return;
    if (noted && bucket_check(bucket, verb_effort(), &error) &&
        (!ctl_flag(checkup->ctl, "thorough") || check_objects(checkup, bucket, &error)))
        add_finding(checkup, "bucket", VERDICT_OK, NULL, "%s answers",
                    s3_address(bucket_client(bucket)));
    else
        add_finding(
            checkup, "bucket", VERDICT_FAULT,
            "Run this with the server's credentials. Reports wait or fail while it has no S3.",
            "%s", error.message);
}

void check_files(struct checkup *checkup)
{
    struct sc_error error;
    const char *data_dir = data_folder(checkup->ctl, &error);
    if (!data_dir) {
        add_finding(checkup, "disk", VERDICT_WARNING,
                    "Run this on the server's machine, with --data DIR.",
                    "the server's files are not checked");
        return;
    }
    if (!check_disk(checkup, data_dir))
        return;
    if (!check_not_restoring(data_dir, &error))
        add_finding(checkup, "integrity", VERDICT_FAULT, "No server starts on it until then.", "%s",
                    error.message);
    int databases = 0;
    for (int i = 0; i < DATABASE_COUNT; i++) {
        const char *path = path_in(data_dir, database_names[i], &checkup->ctl->arena);
        if (path_exists(path)) {
            check_database(checkup, path, database_names[i]);
            databases++;
        }
    }
    if (databases == 0)
        add_finding(checkup, "integrity", VERDICT_WARNING,
                    "Name the server's folder with --data DIR.", "there is no database in %s",
                    data_dir);
    if (ctl_flag(checkup->ctl, "thorough"))
        check_artifacts(checkup, data_dir);
    check_bucket(checkup, data_dir);
}
