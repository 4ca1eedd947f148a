/* manifest.h: a backup on disk. Its files are in data/, laid out as in a data folder. The manifest
 * beside that lists them with their digests, and is written last: without it there is no backup. */
#pragma once

#include "tools/ctl/server/data_folder.h"

#define BACKUP_FILES "data"
#define BACKUP_MANIFEST "manifest.json"

struct manifest_file {
    const char *path; /* relative */
    struct artifact digest;
};

typedef struct manifest {
    int64_t taken_at_ns;
    GArray *files; /* of struct manifest_file, whose paths are borrowed */
} manifest_t;

struct manifest manifest_new(void);
void manifest_release(struct manifest *manifest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(manifest_t, manifest_release)

SC_MUST_CHECK bool manifest_write(const struct manifest *manifest, const char *backup_dir,
                                  struct sc_error *error);

/* Into a new one; the arena owns the paths. It takes only those of databases and artifacts. */
SC_MUST_CHECK bool manifest_read(struct manifest *manifest, const char *backup_dir,
                                 struct sc_arena *arena, struct sc_error *error);

/* "VERB FOLDER: engine.db and 3 artifacts (1.2 MB), as of TIME", or the same as JSON. */
void manifest_print(struct ctl *ctl, const struct manifest *manifest, const char *verb,
                    const char *folder);
