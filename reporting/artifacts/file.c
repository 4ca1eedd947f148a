#include "reporting/artifacts/file.h"

#include <fcntl.h>
#include <sys/file.h>

#include "proto/times.h"

file_t file_open(const char *path, struct sc_error *error)
{
    file_t file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        (void)fail_errno(error, "open", path);
    return file;
}

file_t file_create(const char *path, struct sc_error *error)
{
    file_t file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (file < 0)
        (void)fail_errno(error, "create", path);
    return file;
}

static bool fail_to_write(file_t file, int cause, struct sc_error *error)
{
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", file);
    g_autofree char *path = g_file_read_link(link, NULL);
    return sc_fail(error, SC_CODE_UNAVAILABLE, "cannot write %s: %s", path ? path : link,
                   g_strerror(cause));
}

bool file_write(file_t file, struct sc_span bytes, struct sc_error *error)
{
    while (bytes.length > 0) {
        ssize_t written = TEMP_FAILURE_RETRY(write(file, bytes.text, bytes.length));
        if (written < 0)
            return fail_to_write(file, errno, error);
        bytes = (struct sc_span){bytes.text + written, bytes.length - (size_t)written};
    }
    return true;
}

bool file_save(const char *path, struct sc_span bytes, struct sc_error *error)
{
    g_auto(file_t) file = file_create(path, error);
    return file >= 0 && file_write(file, bytes, error);
}

bool folder_make(const char *path, struct sc_error *error)
{
    return g_mkdir_with_parents(path, 0700) == 0 || fail_errno(error, "make", path);
}

file_t folder_lock(const char *path, int how, struct sc_error *error)
{
    g_auto(file_t) folder = file_open(path, error);
    if (folder < 0 ||
        (TEMP_FAILURE_RETRY(flock(folder, how)) != 0 && !fail_errno(error, "lock", path)))
        return -1;
    return g_steal_fd(&folder);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool is_file_with(const char *path, const char *const *endings)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    const char *ending = strrchr(lower, '.');
    return ending && g_strv_contains(endings, ending) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

GPtrArray *folder_list(const char *path, const char *const *endings)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *each = g_build_filename(path, name, NULL);
        if (name[0] != '.' && (!endings || is_file_with(each, endings)))
            g_ptr_array_add(paths, g_steal_pointer(&each));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

bool file_pour(file_t file, file_taker *take, void *context, struct wanted wanted,
               struct sc_error *error)
{
    g_autofree char *chunk = g_malloc(FILE_CHUNK_BYTES);
    while (still_wanted(wanted, error)) {
        ssize_t length = TEMP_FAILURE_RETRY(read(file, chunk, FILE_CHUNK_BYTES));
        if (length <= 0)
            return length == 0 || fail_errno(error, "read", "the file");
        if (!take(context, (struct sc_span){chunk, (size_t)length}, error))
            break;
    }
    return false;
}

static bool write_chunk(void *file, struct sc_span chunk, struct sc_error *error)
{
    return file_write(*(file_t *)file, chunk, error);
}

bool file_pour_into(file_t file, file_t target, struct wanted wanted, struct sc_error *error)
{
    return file_pour(file, write_chunk, &target, wanted, error);
}

bool file_copy(file_t file, const char *path, struct wanted wanted, struct sc_error *error)
{
    g_auto(file_t) copy = file_create(path, error);
    return copy >= 0 && file_pour_into(file, copy, wanted, error);
}

int64_t file_instant_ns(struct timespec time)
{
    return CLAMP(time.tv_sec, 0, INT64_MAX / SC_SECOND - 1) * SC_SECOND + time.tv_nsec;
}

char *file_stamp(const struct stat *status)
{
    return g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                           (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

bool path_stays_below(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    return path[0] != '\0' && path[0] != '/' && !g_strv_contains((const char *const *)parts, "..");
}
