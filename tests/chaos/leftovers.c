#include "tests/chaos/leftovers.h"

#include "tests/chaos/cast.h"
#include "tests/chaos/ledger.h"
#include "tests/chaos/questions.h"
#include "tests/chaos/reports.h"

/* Each of these finds something that is left, or NULL. The caller frees it. */

static char *open_run(void)
{
    static const char *const filters[] = {"'status':'queued'", "'status':'in_progress'",
                                          "'status':'compensating'"};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        g_autoptr(cJSON) runs = ask_instances("workflow.v1.instances.list", filters[i]);
        if (runs->child)
            return g_strdup(text_of(runs->child, "instance_id"));
    }
    return NULL;
}

static char *first_in(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    REQUIRE(entries, "there is no folder %s", folder);
    const char *name = g_dir_read_name(entries);
    return name ? g_build_filename(folder, name, NULL) : NULL;
}

/* Those of that name that the data folders have. There must be one. */
static GPtrArray *in_data_folders(const char *name)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < cast_size(); i++) {
        const char *data = cast_actor(i)->data;
        g_autofree char *path = data ? g_build_filename(data, name, NULL) : NULL;
        if (path && g_file_test(path, G_FILE_TEST_EXISTS))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    REQUIRE(paths->len > 0, "no data folder has %s", name);
    return paths;
}

static char *temporary_file(void)
{
    g_autoptr(GPtrArray) folders = in_data_folders("scratch");
    g_ptr_array_add(folders, g_strdup("tmp"));
    g_ptr_array_add(folders, g_strdup("deliveries"));
    reports_collect();
    char *left = NULL;
    for (guint i = 0; !left && i < folders->len; i++)
        left = first_in(folders->pdata[i]);
    return left;
}

/* A command that was delivered twice may still be at work, so each is given time to go. */
static void await_none(char *(*find)(void), const char *kind)
{
    int64_t since_ns = sc_monotonic_ns();
    for (char *left; (left = find()); g_free(left))
        REQUIRE(keep_awaiting(since_ns), "the %s %s is left", kind, left);
}

void leftovers_audit(void)
{
    await_none(open_run, "open run");
    await_none(cast_stray, "process");
    await_none(temporary_file, "temporary file");
}

void artifacts_audit(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *content = NULL;
        gsize length = 0;
        REQUIRE(g_file_get_contents(path, &content, &length, NULL), "cannot read %s", path);
        g_autofree char *digest =
            g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)content, length);
        REQUIRE(g_str_equal(digest, name), "%s is not what its name says", path);
        tally(1, "artifacts");
    }
}

void remains_audit(void)
{
    await_none(cast_stray, "process");
    g_autoptr(GPtrArray) folders = in_data_folders("artifacts");
    for (guint i = 0; i < folders->len; i++)
        artifacts_audit(folders->pdata[i]);
    static const char *const databases[] = {"engine.db", "reporting.db", "scheduler.db"};
    for (size_t i = 0; i < G_N_ELEMENTS(databases); i++) {
        g_autoptr(GPtrArray) paths = in_data_folders(databases[i]);
        g_autofree char *verdict = database_value(paths->pdata[0], "PRAGMA integrity_check");
        REQUIRE(g_str_equal(verdict, "ok"), "%s is damaged: %s", databases[i], verdict);
    }
}
