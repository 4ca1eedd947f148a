#include "tools/ctl/server/data_folder.h"

#include <errno.h>
#include <unistd.h>

#include "reporting/artifacts/digest.h"
#include "tools/common/places.h"
#include "tools/ctl/interrupt.h"

static const char *kept(char *text, struct sc_arena *arena)
{
    const char *copy = sc_arena_copy(arena, sc_span_of(text));
    g_free(text);
    return copy;
}

const char *data_folder(struct ctl *ctl, struct sc_error *error)
{
    if (ctl_flag(ctl, "data"))
        return kept(g_canonicalize_filename(ctl_flag(ctl, "data"), NULL), &ctl->arena);
    const char *folder = kept(default_data_dir(), &ctl->arena);
    const struct broker *broker = &ctl->session->broker;
    g_autofree char *own_url = private_url(folder);
    if (broker->data_dir || g_strcmp0(broker->url, own_url) == 0)
        return folder;
    sc_error_set(error, SC_CODE_INVALID,
                 "a broker's URL does not say where the server keeps its files; on the server's "
                 "machine, name its folder with --data DIR");
    return NULL;
}

const char *path_in(const char *folder, const char *name, struct sc_arena *arena)
{
    return kept(g_build_filename(folder, name, NULL), arena);
}

/* What may not be looked at is taken to be there, so that opening it says what is wrong. */
bool path_exists(const char *path)
{
    return access(path, F_OK) == 0 || errno == EACCES;
}

bool folder_is_empty(const char *path)
{
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    return entries ? !g_dir_read_name(entries) : !path_exists(path);
}

GPtrArray *list_artifacts(const char *data_dir, struct sc_error *error)
{
    g_autofree char *folder = g_build_filename(data_dir, ARTIFACTS_FOLDER, NULL);
    g_autoptr(GError) fault = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &fault);
    if (!entries && fault->code != G_FILE_ERROR_NOENT) {
        sc_error_set(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!artifact_key_fault(name))
            g_ptr_array_add(paths, g_build_filename(ARTIFACTS_FOLDER, name, NULL));
    }
    return paths;
}

static bool is_uninterrupted(const void *unused G_GNUC_UNUSED)
{
    return !interrupted();
}

bool digest_path(const char *path, const char *copy_path, struct artifact *digest,
                 struct sc_error *error)
{
    g_auto(file_t) file = file_open(path, error);
    if (file < 0 && !path_exists(path))
        return sc_fail(error, SC_CODE_NOT_FOUND, "%s is missing", path);
    if (file < 0)
        return false;
    struct wanted wanted = {is_uninterrupted, NULL};
    if (!copy_path)
        return file_digest(file, wanted, digest, error);
    g_auto(file_t) copy =
        file_copy(file, copy_path, wanted, error) ? file_open(copy_path, error) : -1;
    return copy >= 0 && file_digest(copy, wanted, digest, error);
}

/* One sync for each of many small artifacts would take far longer. */
bool sync_folder(const char *folder, struct sc_error *error)
{
    g_auto(file_t) file = file_open(folder, error);
    return file >= 0 && (syncfs(file) == 0 || fail_errno(error, "sync", folder));
}

struct s3_effort verb_effort(void)
{
    return (struct s3_effort){{is_uninterrupted, NULL}, 10 * SC_SECOND};
}

GArray *list_bucket(struct bucket *bucket, struct sc_error *error)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct artifact_entry));
    g_autofree char *cursor = NULL;
    do {
        if (!bucket_list(bucket, &cursor, entries, verb_effort(), error))
            return NULL;
    } while (cursor);
    return g_steal_pointer(&entries);
}

bool artifact_is_damaged(const char *path, const char *sha256)
{
    return !g_str_has_suffix(path, sha256);
}

const char *size_text(uint64_t bytes, struct sc_arena *arena)
{
    /* GLib puts a no-break space before the unit, which a search of the output would miss. */
    g_autofree char *text = g_format_size(bytes);
    g_auto(GStrv) parts = g_strsplit(text, "\u00a0", 2);
    return kept(g_strjoinv(" ", parts), arena);
}
