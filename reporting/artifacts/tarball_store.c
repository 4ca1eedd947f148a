#include <archive.h>
#include <archive_entry.h>

#include "reporting/artifacts/file.h"
#include "reporting/artifacts/tarball.h"

typedef struct archive archive_writer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive_writer, archive_write_free)
typedef struct archive_entry archive_header;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive_header, archive_entry_free)

/* A package is unpacked once, moments later, and even the lightest compression would take about
 * as long as all the other work on it. */
static const char gzip_options[] = "gzip:!timestamp,gzip:compression-level=0";

static bool went(struct archive *archive, bool well, struct sc_error *error)
{
    return well || sc_fail(error, SC_CODE_UNAVAILABLE, "cannot write an archive: %s",
                           g_strerror(archive_errno(archive)));
}

static bool add_chunk(void *archive, struct sc_span chunk, struct sc_error *error)
{
    la_ssize_t written = archive_write_data(archive, chunk.text, chunk.length);
    return went(archive, written == (la_ssize_t)chunk.length, error);
}

static bool add_header(struct archive *archive, const char *name, mode_t mode, int64_t bytes,
                       struct sc_error *error)
{
    g_autoptr(archive_header) header = archive_entry_new();
    archive_entry_set_pathname(header, name);
    archive_entry_set_mode(header, mode);
    archive_entry_set_size(header, bytes);
    /* A name outside ASCII is a warning in the C locale, and goes as its bytes. */
    return went(archive, archive_write_header(archive, header) >= ARCHIVE_WARN, error);
}

static bool add_entry(struct archive *archive, const struct tarball_entry *entry,
                      struct wanted wanted, struct sc_error *error)
{
    if (!entry->path)
        return add_header(archive, entry->name, AE_IFDIR | 0755, 0, error);
    g_auto(file_t) file = file_open(entry->path, error);
    struct stat status;
    if (file < 0 || (fstat(file, &status) != 0 && !fail_errno(error, "examine", entry->path)))
        return false;
    return add_header(archive, entry->name, AE_IFREG | 0644, status.st_size, error) &&
           file_pour(file, add_chunk, archive, wanted, error);
}

static bool pack(const char *path, const struct tarball_entry *entries, size_t count,
                 struct wanted wanted, struct sc_error *error)
{
    g_auto(file_t) file = file_create(path, error);
    if (file < 0)
        return false;
    g_autoptr(archive_writer) archive = archive_write_new();
    bool packed = went(archive,
                       archive_write_set_format_pax_restricted(archive) == ARCHIVE_OK &&
                           archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
                           archive_write_set_options(archive, gzip_options) == ARCHIVE_OK &&
                           archive_write_open_fd(archive, file) == ARCHIVE_OK,
                       error);
    for (size_t i = 0; packed && i < count; i++)
        packed = add_entry(archive, &entries[i], wanted, error);
    return packed && went(archive, archive_write_close(archive) == ARCHIVE_OK, error);
}

bool tarball_store(struct artifact_store *store, const struct tarball_entry *entries, size_t count,
                   struct wanted wanted, struct artifact *artifact, struct sc_error *error)
{
    g_autoptr(scratch_t) scratch = artifact_scratch(store, error);
    if (!scratch)
        return false;
    const char *path = scratch_path(scratch, "archive.tar.gz");
    return pack(path, entries, count, wanted, error) &&
           artifact_put(store, path, wanted, artifact, error);
}

/* Lists what is in a folder at the end of `entries`, whose text the scratch owns. */
static bool list_folder(struct scratch *scratch, const char *folder, GArray *entries,
                        int64_t *bytes, struct sc_error *error)
{
    size_t root_length = strlen(scratch_path(scratch, "/"));
    g_autoptr(GPtrArray) paths = folder_list(scratch_path(scratch, folder), NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = scratch_path(scratch, (char *)paths->pdata[i] + root_length);
        struct tarball_entry entry = {path + root_length, path};
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            entry.path = NULL;
        else if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            *bytes += status.st_size;
        else
            return sc_fail(error, SC_CODE_INVALID, "%.200s is neither a file nor a folder",
                           entry.name);
        g_array_append_val(entries, entry);
    }
    return true;
}

bool tarball_store_folder(struct artifact_store *store, struct scratch *scratch, const char *top,
                          struct wanted wanted, struct artifact *artifact, struct sc_error *error)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct tarball_entry));
    g_array_append_vals(entries, &(struct tarball_entry){top, NULL}, 1);
    int64_t bytes = 0;
    for (guint i = 0; i < entries->len; i++) {
        struct tarball_entry entry = g_array_index(entries, struct tarball_entry, i);
        if (!entry.path && !list_folder(scratch, entry.name, entries, &bytes, error))
            return false;
        if (entries->len > TARBALL_ENTRIES_MAX || bytes > TARBALL_BYTES_MAX)
            return sc_fail(error, SC_CODE_TOO_LARGE,
                           "%s/ holds more than the limit of %d files or %d GiB", top,
                           TARBALL_ENTRIES_MAX, (int)(TARBALL_BYTES_MAX >> 30));
    }
    return tarball_store(store, (const struct tarball_entry *)(void *)entries->data, entries->len,
                         wanted, artifact, error);
}
