#include "reporting/deliver/drop.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "reporting/artifacts/file.h"
#include "reporting/deliver/manifest.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

struct drop {
    const char *place, *manifest;
    file_t parent;
    char *name, *draft, *aside; /* in the parent */
};

static file_t open_folder(file_t parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static bool is_there(file_t parent, const char *name)
{
    struct stat status;
    return fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool fail_at_folder(const char *name, const char *place, struct sc_error *error)
{
    bool obstructed = errno == ENOTDIR || errno == ELOOP;
    return sc_fail(error, SC_CODE_UNAVAILABLE, "cannot deliver to %s: %s: %s", place, name,
                   obstructed ? "it is a file or a symbolic link, and must be a folder"
                              : g_strerror(errno));
}

static file_t make_folder(file_t parent, const char *name, const char *place,
                          struct sc_error *error)
{
    bool made = mkdirat(parent, name, 0777) == 0 || errno == EEXIST;
    file_t folder = made && fsync(parent) == 0 ? open_folder(parent, name) : -1;
    if (folder < 0)
        fail_at_folder(name, place, error);
    return folder;
}

struct drop *drop_open(const char *deliveries_dir, const char *place, const char *manifest,
                       struct sc_error *error)
{
    g_assert(path_stays_below(place));
    g_auto(GStrv) parts = g_strsplit(place, "/", -1);
    char **part = parts;
    file_t parent = file_open(deliveries_dir, error);
    for (; parent >= 0 && part[1]; part++) {
        g_auto(file_t) above = parent;
        parent = make_folder(above, *part, place, error);
    }
    if (parent < 0)
        return NULL;
    struct drop *drop = g_new(struct drop, 1);
    *drop = (struct drop){place,
                          manifest,
                          parent,
                          g_strdup(*part),
                          g_strconcat(".", *part, ".draft", NULL),
                          g_strconcat(".", *part, ".aside", NULL)};
    return drop;
}

void drop_close(struct drop *drop)
{
    close(drop->parent);
    g_free(drop->name);
    g_free(drop->draft);
    g_free(drop->aside);
    g_free(drop);
}

/* ---- Manifests on disk ---- */

static bool append_chunk(void *text, struct sc_span chunk, struct sc_error *error G_GNUC_UNUSED)
{
    g_string_append_len(text, chunk.text, (gssize)chunk.length);
    return true;
}

/* Adds nothing if the folder or its manifest is not there. */
static bool read_manifest(const struct drop *drop, const char *folder_name, GString *text,
                          struct sc_error *error)
{
    g_auto(file_t) folder = open_folder(drop->parent, folder_name);
    g_auto(file_t) file =
        folder < 0 ? -1
                   : openat(folder, MANIFEST_NAME, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT || fail_at_folder(folder_name, drop->place, error);
    return file_pour(file, append_chunk, text, ALWAYS_WANTED, error);
}

/* A walk over no files, for text that is cut short or is no manifest. */
static struct sc_json_walk walk_files(struct sc_span manifest)
{
    struct sc_error not_json;
    struct sc_span files = sc_json_validate(&manifest, SC_PAYLOAD_DEPTH_MAX, &not_json)
                               ? sc_json_member(manifest, "files")
                               : SC_NO_SPAN;
    return sc_json_walk(files.text && sc_json_kind(files) == SC_JSON_ARRAY ? files
                                                                           : SC_LITERAL("[]"));
}

const char *drop_later_instance(const struct drop *drop, struct sc_arena *arena)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct sc_error unreadable; /* is for the placing to report */
    if (!read_manifest(drop, drop->name, text, &unreadable))
        return NULL;
    struct sc_span placed = {text->str, text->len};
    return sc_json_validate(&placed, SC_PAYLOAD_DEPTH_MAX, &unreadable) &&
                   sc_json_instant_at(placed, "/ended_at") >=
                       sc_json_instant_at(sc_span_of(drop->manifest), "/ended_at")
               ? sc_json_text(sc_json_member(placed, "report_instance_id"), arena)
               : NULL;
}

/* ---- Tidying ---- */

static bool remove_file(file_t folder, const char *name, struct sc_error *error)
{
    return unlinkat(folder, name, 0) == 0 || errno == ENOENT || fail_errno(error, "remove", name);
}

static bool remove_listed(const struct drop *drop, const char *folder_name, file_t folder,
                          struct sc_error *error)
{
    g_autoptr(GString) manifest = g_string_new(NULL);
    if (!read_manifest(drop, folder_name, manifest, error))
        return false;
    SC_ARENA(arena);
    for (struct sc_json_walk file = walk_files((struct sc_span){manifest->str, manifest->len});
         sc_json_next(&file);) {
        const char *name = sc_json_text(sc_json_member(file.value, "name"), &arena);
        if (name && !strchr(name, '/') && !remove_file(folder, name, error))
            return false;
    }
    return remove_file(folder, MANIFEST_NAME, error);
}

static bool move_rest(const struct drop *drop, DIR *listing, struct sc_error *error)
{
    g_auto(file_t) place = open_folder(drop->parent, drop->name);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        g_autofree char *new_name = g_strdup(name);
        for (int n = 1; is_there(place, new_name); n++) {
            g_free(new_name);
            new_name = g_strdup_printf("kept-%d-%s", n, name);
        }
        if (renameat(dirfd(listing), name, place, new_name) != 0)
            return fail_errno(error, "keep", name);
    }
    return true;
}

static bool clear(const struct drop *drop, const char *name, struct sc_error *error)
{
    file_t folder = open_folder(drop->parent, name);
    if (folder < 0)
        return errno == ENOENT || fail_at_folder(name, drop->place, error);
    g_autoptr(DIR) listing = fdopendir(folder);
    if (!listing)
        g_error("out of memory");
    return remove_listed(drop, name, folder, error) && move_rest(drop, listing, error) &&
           (unlinkat(drop->parent, name, AT_REMOVEDIR) == 0 || fail_errno(error, "remove", name));
}

bool drop_tidy(struct drop *drop, struct sc_error *error)
{
    return clear(drop, drop->draft, error) && clear(drop, drop->aside, error);
}

/* ---- Staging ---- */

static file_t create_in(file_t folder, const char *name, struct sc_error *error)
{
    file_t file = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        (void)fail_errno(error, "create", name);
    return file;
}

static bool sync_file(file_t file, const char *name, struct sc_error *error)
{
    return fsync(file) == 0 || fail_errno(error, "sync", name);
}

static bool copy_in(file_t draft, struct sc_span listed, struct artifact_store *store,
                    struct wanted wanted, struct sc_error *error)
{
    SC_ARENA(arena);
    const char *name = sc_json_text(sc_json_member(listed, "name"), &arena);
    g_autofree char *path = artifact_fetch(
        store, sc_json_text(sc_json_member(listed, "sha256"), &arena), wanted, error);
    g_auto(file_t) from = path ? file_open(path, error) : -1;
    g_auto(file_t) to = from < 0 ? -1 : create_in(draft, name, error);
    return to >= 0 && file_pour_into(from, to, wanted, error) && sync_file(to, name, error);
}

/* The manifest comes first, so that it lists all that a crash can leave. */
bool drop_stage(struct drop *drop, struct artifact_store *store, struct wanted wanted,
                struct sc_error *error)
{
    struct sc_span manifest = sc_span_of(drop->manifest);
    g_auto(file_t) draft = clear(drop, drop->draft, error)
                               ? make_folder(drop->parent, drop->draft, drop->place, error)
                               : -1;
    g_auto(file_t) list = draft < 0 ? -1 : create_in(draft, MANIFEST_NAME, error);
    if (list < 0 || !file_write(list, manifest, error) || !sync_file(list, MANIFEST_NAME, error))
        return false;
    for (struct sc_json_walk file = walk_files(manifest); sc_json_next(&file);) {
        if (!copy_in(draft, file.value, store, wanted, error))
            return false;
    }
    return sync_file(draft, drop->draft, error);
}

/* ---- Placing ---- */

static bool look_for_draft(const struct drop *drop, bool *found, struct sc_error *error)
{
    g_autoptr(GString) manifest = g_string_new(NULL);
    bool read = read_manifest(drop, drop->draft, manifest, error);
    *found = read && strcmp(manifest->str, drop->manifest) == 0;
    return read;
}

bool drop_has_draft(const struct drop *drop)
{
    bool found;
    struct sc_error unknown;
    return look_for_draft(drop, &found, &unknown) && found;
}

static bool move(const struct drop *drop, const char *from, const char *to, struct sc_error *error)
{
    return renameat(drop->parent, from, drop->parent, to) == 0 ||
           fail_at_folder(from, drop->place, error);
}

static bool swap_in(const struct drop *drop, struct sc_error *error)
{
    g_auto(file_t) earlier = open_folder(drop->parent, drop->name);
    if (earlier < 0)
        return errno == ENOENT ? move(drop, drop->draft, drop->name, error)
                               : fail_at_folder(drop->name, drop->place, error);
    if (renameat2(drop->parent, drop->draft, drop->parent, drop->name, RENAME_EXCHANGE) == 0)
        return true;
    if (errno != EINVAL)
        return fail_at_folder(drop->name, drop->place, error);
    /* The file system cannot exchange, so the place is empty for a moment. It is never mixed. */
    return clear(drop, drop->aside, error) && move(drop, drop->name, drop->aside, error) &&
           move(drop, drop->draft, drop->name, error);
}

bool drop_place(struct drop *drop, struct sc_error *error)
{
    bool has_draft;
    return look_for_draft(drop, &has_draft, error) && (!has_draft || swap_in(drop, error)) &&
           sync_file(drop->parent, drop->place, error);
}
