#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include "reporting/artifacts/file.h"
#include "reporting/artifacts/tarball.h"

enum { NAME_BYTES_MAX = 1024 };

typedef struct archive archive_reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive_reader, archive_read_free)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(gzFile, gzclose, NULL)

struct unpacking {
    const char *top;
    struct scratch *scratch;
    struct wanted wanted;
    struct sc_error *error;

    gzFile gzip;
    struct archive *archive;
    int64_t inflated_bytes, declared_bytes;
    bool found_top;
    char inflated[FILE_CHUNK_BYTES], content[FILE_CHUNK_BYTES];
};

/* Keeps the cause where that lay beneath libarchive. */
static bool refuse_damage(struct unpacking *unpacking, const char *cause)
{
    if (unpacking->error->code != SC_CODE_NONE)
        return false;
    return sc_fail(unpacking->error, SC_CODE_INVALID, "it is not a whole tar.gz archive (%s)",
                   cause ? cause : "damaged");
}

static bool refuse_size(struct sc_error *error)
{
    return sc_fail(error, SC_CODE_TOO_LARGE, "it unpacks to more than the limit of %d GiB",
                   (int)(TARBALL_BYTES_MAX >> 30));
}

/* zlib inflates, because libarchive's own filter does not look at gzip's checksum. */
static la_ssize_t inflate_chunk(struct archive *archive G_GNUC_UNUSED, void *context,
                                const void **chunk)
{
    struct unpacking *unpacking = context;
    if (!still_wanted(unpacking->wanted, unpacking->error))
        return -1;
    int length = gzread(unpacking->gzip, unpacking->inflated, sizeof unpacking->inflated);
    int status;
    gzerror(unpacking->gzip, &status);
    *chunk = unpacking->inflated;
    if (status == Z_ERRNO)
        (void)fail_errno(unpacking->error, "read", "the archive");
    else if (status != Z_OK)
        refuse_damage(unpacking, status == Z_BUF_ERROR ? "it ends early" : NULL);
    else if ((unpacking->inflated_bytes += length) > TARBALL_BYTES_MAX)
        refuse_size(unpacking->error);
    else
        return length;
    return -1;
}

static bool check_entry(struct unpacking *unpacking, struct archive_entry *entry, const char *name)
{
    struct sc_error *error = unpacking->error;
    mode_t kind = archive_entry_filetype(entry);
    if (strlen(name) > NAME_BYTES_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE, "the name \"%.80s…\" is longer than %d bytes",
                       name, NAME_BYTES_MAX);
    if (!path_stays_below(name))
        return sc_fail(error, SC_CODE_INVALID, "\"%.200s\" leads out of the archive's folder",
                       name);
    if (archive_entry_hardlink(entry) || (kind != AE_IFREG && kind != AE_IFDIR))
        return sc_fail(error, SC_CODE_INVALID,
                       "\"%.200s\" is a link or a special file, where only files and folders may "
                       "be; tar --dereference --hard-dereference packs what links lead to",
                       name);
    /* Counted apart from what is inflated, since a sparse file's holes take no room there. */
    int64_t bytes = archive_entry_size(entry);
    if (bytes < 0 || bytes > TARBALL_BYTES_MAX - unpacking->declared_bytes)
        return refuse_size(error);
    unpacking->declared_bytes += bytes;
    return true;
}

/* No link is ever made, so a downward name cannot end up anywhere else. */
static file_t create_entry(struct unpacking *unpacking, const char *name)
{
    const char *path = scratch_path(unpacking->scratch, name);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) == 0 && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return file_create(path, unpacking->error);
    bool clash = errno == ENOTDIR || g_file_test(path, G_FILE_TEST_IS_DIR);
    sc_error_set(unpacking->error, clash ? SC_CODE_INVALID : SC_CODE_UNAVAILABLE,
                 "cannot unpack \"%.200s\": %s", name,
                 clash ? "one name is both a file and a folder" : g_strerror(errno));
    return -1;
}

static bool write_entry(struct unpacking *unpacking, const char *name)
{
    g_auto(file_t) file = create_entry(unpacking, name);
    while (file >= 0 && still_wanted(unpacking->wanted, unpacking->error)) {
        la_ssize_t length =
            archive_read_data(unpacking->archive, unpacking->content, sizeof unpacking->content);
        if (length <= 0)
            return length == 0 ||
                   refuse_damage(unpacking, archive_error_string(unpacking->archive));
        if (!file_write(file, (struct sc_span){unpacking->content, (size_t)length},
                        unpacking->error))
            break;
    }
    return false;
}

static bool take_entry(struct unpacking *unpacking, struct archive_entry *entry)
{
    const char *name = archive_entry_pathname(entry);
    if (!name)
        return refuse_damage(unpacking, "an entry has no name");
    if (!check_entry(unpacking, entry, name))
        return false;
    while (g_str_has_prefix(name, "./"))
        name += 1 + strspn(name + 1, "/");
    if (!g_str_has_prefix(name, unpacking->top) || name[strlen(unpacking->top)] != '/')
        return true;
    unpacking->found_top = true;
    return !unpacking->scratch || archive_entry_filetype(entry) == AE_IFDIR ||
           write_entry(unpacking, name);
}

static bool take_entries(struct unpacking *unpacking)
{
    for (int count = 1;; count++) {
        struct archive_entry *entry;
        int status = archive_read_next_header(unpacking->archive, &entry);
        if (status == ARCHIVE_EOF)
            return true;
        /* A name outside ASCII is a warning in the C locale, and comes as its bytes. */
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return refuse_damage(unpacking, archive_error_string(unpacking->archive));
        if (count > TARBALL_ENTRIES_MAX)
            return sc_fail(unpacking->error, SC_CODE_TOO_LARGE,
                           "it has more than the limit of %d entries", TARBALL_ENTRIES_MAX);
        if (!take_entry(unpacking, entry))
            return false;
    }
}

static bool reach_checksum(struct unpacking *unpacking)
{
    const void *chunk;
    while (inflate_chunk(NULL, unpacking, &chunk) > 0)
        continue;
    return unpacking->error->code == SC_CODE_NONE;
}

bool tarball_unpack(const char *path, const char *top, struct scratch *scratch,
                    struct wanted wanted, struct sc_error *error)
{
    g_auto(gzFile) gzip = gzopen(path, "rbe");
    if (!gzip)
        return fail_errno(error, "open", path);
    gzbuffer(gzip, FILE_CHUNK_BYTES / 2);
    g_autofree struct unpacking *unpacking = g_new0(struct unpacking, 1);
    g_autoptr(archive_reader) archive = archive_read_new();
    unpacking->top = top;
    unpacking->scratch = scratch;
    unpacking->wanted = wanted;
    unpacking->error = error;
    unpacking->gzip = gzip;
    unpacking->archive = archive;

    error->code = SC_CODE_NONE;
    if (archive_read_support_format_tar(archive) != ARCHIVE_OK ||
        archive_read_open(archive, unpacking, NULL, inflate_chunk, NULL) != ARCHIVE_OK)
        return refuse_damage(unpacking, archive_error_string(archive));
    if (!take_entries(unpacking) || !reach_checksum(unpacking))
        return false;
    return unpacking->found_top ||
           sc_fail(error, SC_CODE_INVALID,
                   "it has no %s/ at its top; make it with: tar -czf NAME.tar.gz %s", top, top);
}
