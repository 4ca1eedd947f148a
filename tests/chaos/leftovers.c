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

static char *temporary_file(void)
{
    static const char *const folders[] = {"tmp", "data/scratch", "deliveries"};
    reports_collect();
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autoptr(GDir) entries = g_dir_open(folders[i], 0, NULL);
        REQUIRE(entries, "there is no folder %s", folders[i]);
        const char *name = g_dir_read_name(entries);
        if (name)
            return g_build_filename(folders[i], name, NULL);
    }
    return NULL;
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

static void audit_artifacts(void)
{
    g_autoptr(GDir) entries = g_dir_open("data/artifacts", 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename("data/artifacts", name, NULL);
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
    audit_artifacts();
    static const char *const databases[] = {"data/engine.db", "data/reporting.db",
                                            "data/scheduler.db"};
    for (size_t i = 0; i < G_N_ELEMENTS(databases); i++) {
        g_autofree char *verdict = database_value(databases[i], "PRAGMA integrity_check");
        REQUIRE(g_str_equal(verdict, "ok"), "%s is damaged: %s", databases[i], verdict);
    }
}
