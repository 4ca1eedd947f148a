#include "reporting/compute/package.h"

#include "reporting/artifacts/tarball.h"
#include "reporting/sources/arrival.h"
#include "reporting/sources/source.h"

const char *const csv_endings[] = {".csv", ".tsv", NULL};
const char *const sqlite_endings[] = {".sqlite", ".sqlite3", ".db", NULL};

const char *package_path(struct scratch *folder, const char *name)
{
    g_autofree char *below = g_build_filename(PACKAGE_TOP, name, NULL);
    return scratch_path(folder, below);
}

bool package_link(struct artifact_store *store, const char *key, struct scratch *folder,
                  const char *table, struct wanted wanted, struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(store, key, wanted, error);
    g_autofree char *name = g_strconcat(table, sqlite_endings[0], NULL);
    return path &&
           (symlink(path, package_path(folder, name)) == 0 || fail_errno(error, "link", path));
}

bool package_unpack(struct artifact_store *store, const char *key, struct scratch *folder,
                    struct wanted wanted, struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(store, key, wanted, error);
    return (path && tarball_unpack(path, PACKAGE_TOP, folder, wanted, error)) ||
           sc_fail_within(error, "the package");
}

static bool describe(const char *path, const char *key, struct artifact *artifact,
                     struct sc_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "examine", path);
    g_strlcpy(artifact->key, key, sizeof artifact->key);
    artifact->bytes = status.st_size;
    return true;
}

bool package_examine(struct artifact_store *store, const char *key, struct wanted wanted,
                     struct artifact *artifact, struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(store, key, wanted, error);
    return path && describe(path, key, artifact, error);
}

static bool adopt_artifact(struct artifact_store *store, const char *key, struct wanted wanted,
                           struct artifact *package, struct sc_error *error)
{
    g_autofree char *path = artifact_fetch(store, key, wanted, error);
    return path && describe(path, key, package, error) &&
           tarball_unpack(path, PACKAGE_TOP, NULL, wanted, error);
}

/* The copy is what is checked, since the original may change. */
static bool adopt_file(struct artifact_store *store, const char *sources_dir, const char *name,
                       struct wanted wanted, struct artifact *package, struct sc_error *error)
{
    g_autoptr(scratch_t) scratch = artifact_scratch(store, error);
    struct source_file opened;
    if (!scratch || !arrival_open_other(sources_dir, name, &opened, error))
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
