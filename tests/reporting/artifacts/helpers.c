#include "tests/reporting/artifacts/helpers.h"

#include "reporting/artifacts/file.h"

struct artifact_store *open_store(const char *data_dir)
{
    return open_store_on(data_dir, NULL);
}

struct artifact_store *open_store_on(const char *data_dir, const struct s3_settings *s3)
{
    struct sc_error error = {0};
    struct artifact_store *store = artifact_store_open(data_dir, s3, NULL, &error);
    assert_went(store && artifact_store_settle(store, data_dir, s3, &error));
    return store;
}

bool put_text(struct artifact_store *store, const char *content, struct wanted wanted,
              struct artifact *artifact, struct sc_error *error)
{
    g_autoptr(scratch_t) scratch = artifact_scratch(store, error);
    const char *path = scratch ? scratch_path(scratch, "draft") : NULL;
    return path && file_save(path, sc_span_of(content), error) &&
           artifact_put(store, path, wanted, artifact, error);
}

const char *stored_key(struct artifact_store *store, const char *content)
{
    struct sc_error error;
    struct artifact artifact;
    assert_went(put_text(store, content, ALWAYS_WANTED, &artifact, &error));
    return textf("%s", artifact.key);
}

const char *fetched(struct artifact_store *store, const char *key)
{
    struct sc_error error;
    g_autofree char *path = artifact_fetch(store, key, ALWAYS_WANTED, &error);
    assert_went(path);
    return read_file(path);
}

static bool count_down(const void *left)
{
    return (*(int *)left)-- > 0;
}

struct wanted wanted_for(int *left)
{
    return (struct wanted){count_down, left};
}
