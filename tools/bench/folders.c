#include "tools/bench/folders.h"

#include <errno.h>

#define MARK_NAME "synthetic.txt"
#define MARK_WORDS "Synthetic runs, from: engine-bench "

static bool cannot_write(const char *folder, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_INVALID, "cannot write in %s: %s", folder, g_strerror(errno));
}

bool check_unused(const char *data_dir, struct sc_error *error)
{
    g_autofree char *path = g_build_filename(data_dir, "engine.db", NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return sc_fail(error, SC_CODE_CONFLICT, "%s is there already; name a new folder", path);
    return g_mkdir_with_parents(data_dir, 0700) == 0 || cannot_write(data_dir, error);
}

bool mark_as_synthetic(const char *data_dir, const char *command, struct sc_error *error)
{
    g_autofree char *path = g_build_filename(data_dir, MARK_NAME, NULL);
    g_autofree char *words = g_strconcat(MARK_WORDS, command, "\n", NULL);
    g_autoptr(GError) fault = NULL;
    return g_file_set_contents(path, words, -1, &fault) ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
}

bool is_synthetic(const char *data_dir, const char *task)
{
    g_autofree char *path = g_build_filename(data_dir, MARK_NAME, NULL);
    g_autofree char *expected = g_strconcat(MARK_WORDS, task, NULL), *words = NULL;
    return g_file_get_contents(path, &words, NULL, NULL) && g_str_has_prefix(words, expected);
}

scratch_t *scratch_new(const char *parent, struct sc_error *error)
{
    g_autofree char *path = g_build_filename(parent, "scratch-XXXXXX", NULL);
    bool made =
        (g_mkdir_with_parents(parent, 0700) == 0 && g_mkdtemp(path)) || cannot_write(parent, error);
    return made ? g_steal_pointer(&path) : NULL;
}

void scratch_free(scratch_t *path)
{
    struct sc_error error;
    if (!RUN(&error, "rm", "-r", "--", path))
        g_printerr("engine-bench: %s\n", error.message);
    g_free(path);
}

char *output_of(const char *const *arguments, struct sc_error *error)
{
    g_autoptr(GError) fault = NULL;
    g_autofree char *output = NULL, *complaint = NULL;
    int status;
    if (g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                     &complaint, &status, &fault) &&
        g_spawn_check_wait_status(status, &fault))
        return g_steal_pointer(&output);
    sc_error_set(error, SC_CODE_UNAVAILABLE, "%s: %s %s%s", arguments[0], fault->message,
                 output ? output : "", complaint ? complaint : "");
    return NULL;
}

bool run_program(const char *const *arguments, struct sc_error *error)
{
    g_autofree char *output = output_of(arguments, error);
    return output != NULL;
}
