#include "reporting/compute/package.h"

#include "reporting/artifacts/tarball.h"
#include "reporting/sources/folder.h"
#include "reporting/sources/source.h"

bool package_write(struct artifact_store *store, const struct package_table *tables, size_t count,
                   struct wanted wanted, struct artifact *package, struct sc_error *error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct tarball_entry *entries = g_new(struct tarball_entry, count);
    for (size_t i = 0; i < count; i++) {
        char *path = artifact_fetch(store, tables[i].key, error);
        if (!path)
            return false;
        char *name = g_strdup_printf(PACKAGE_TOP "/%s.sqlite", tables[i].name);
        g_ptr_array_add(texts, path);
        g_ptr_array_add(texts, name);
        entries[i] = (struct tarball_entry){name, path};
    }
    return tarball_store(store, entries, count, wanted, package, error);
}

static bool adopt_artifact(struct artifact_store *store, const char *key, struct wanted wanted,
                           struct artifact *package, struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(store, key, error);
    struct stat status;
    if (!path || (stat(path, &status) != 0 && !fail_errno(error, "examine", path)))
        return false;
    g_strlcpy(package->key, key, sizeof package->key);
    package->bytes = status.st_size;
    return tarball_unpack(path, PACKAGE_TOP, NULL, wanted, error);
}

/* The copy is what is checked, since the original may change. */
static bool adopt_file(struct artifact_store *store, const char *sources_dir, const char *name,
                       struct wanted wanted, struct artifact *package, struct sc_error *error)
{
    g_autoptr(scratch_t) scratch = artifact_scratch(store, error);
    struct source_file opened;
    if (!scratch || !folder_open(sources_dir, name, &opened, error))
        return false;
    const char *copy = scratch_path(scratch, "package.tar.gz");
    return folder_close(&opened, file_copy(opened.file, copy, wanted, error), error) &&
           tarball_unpack(copy, PACKAGE_TOP, NULL, wanted, error) &&
           artifact_put(store, copy, wanted, package, error);
}

bool package_adopt(struct artifact_store *store, const char *sources_dir, const char *name,
                   const char *as_of, struct wanted wanted, struct artifact *package,
                   struct sc_error *error)
{
    g_autofree char *dated = source_file_name(name, as_of);
    bool adopted = adopt_file(store, sources_dir, dated, wanted, package, error);
    if (!adopted && error->code == SC_CODE_NOT_FOUND && !artifact_key_fault(name))
        adopted = adopt_artifact(store, name, wanted, package, error);
    return adopted || sc_fail_within(error, "%.200s", dated);
}
