#include "tools/bench/folders.h"

#include <errno.h>

#include "engine/runtime/db.h"
#include "tools/bench/programs.h"

#define MARK_NAME "synthetic.txt"
#define MARK_WORDS "Synthetic runs, from: engine-bench "

static bool cannot_write(const char *folder, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_INVALID, "cannot write in %s: %s", folder, g_strerror(errno));
}

char *database_path(const char *data_dir)
{
    return g_build_filename(data_dir, "engine.db", NULL);
}

bool check_unused(const char *data_dir, struct sc_error *error)
{
    g_autofree char *path = database_path(data_dir);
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

temp_folder_t *temp_folder_new(const char *parent, struct sc_error *error)
{
    g_autofree char *path = g_build_filename(parent, "scratch-XXXXXX", NULL);
    bool made =
        (g_mkdir_with_parents(parent, 0700) == 0 && g_mkdtemp(path)) || cannot_write(parent, error);
    return made ? g_steal_pointer(&path) : NULL;
}

void temp_folder_free(temp_folder_t *path)
{
    struct sc_error error;
    if (!RUN(&error, "rm", "-r", "--", path))
        g_printerr("engine-bench: %s\n", error.message);
    g_free(path);
}

bool look_up(const char *data_dir, int64_t *found, struct sc_error *error, const char *format, ...)
{
    g_autofree char *path = database_path(data_dir);
    struct db *db = db_open_reader(path, error);
    if (!db)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    db_begin(db);
    *found = db_scalar(db, sql, DB_NO_VALUES);
    bool sound = db_commit(db, error);
    db_close(db);
    return sound;
}
