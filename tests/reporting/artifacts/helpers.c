#include "tests/reporting/artifacts/helpers.h"

#include "tests/support/process.h"

struct artifact_store *open_store(const char *data_dir)
{
    struct sc_error error = {0};
    struct artifact_store *store = artifact_store_open(data_dir, NULL, NULL, &error);
    assert_went(store);
    return store;
}

int count_entries(const char *parent, const char *name)
{
    g_autoptr(GDir) folder = g_dir_open(textf("%s/%s", parent, name), 0, NULL);
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

const char *shell(const char *folder, const char *script)
{
    struct finished finished =
        process_run(ARGS("sh", "-ec", textf("cd \"$0\"; %s", script), folder));
    ck_assert_msg(finished.status == 0, "%s: %s", script, finished.err);
    return finished.out;
}

static bool count_down(const void *left)
{
    return (*(int *)left)-- > 0;
}

struct wanted wanted_for(int *left)
{
    return (struct wanted){count_down, left};
}
