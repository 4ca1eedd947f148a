/* cluster: the real programs on hosts of their own, with three brokers and S3, under the load and
 * the audits of tests/chaos. */
#include <stdio.h>

#include "tests/chaos/clock.h"
#include "tests/chaos/ledger.h"
#include "tests/chaos/leftovers.h"
#include "tests/chaos/questions.h"
#include "tests/chaos/reports.h"
#include "tests/chaos/sagas.h"
#include "tests/cluster/scenes.h"
#include "tests/cluster/stream.h"
#include "tests/reporting/artifacts/minio.h"

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77, SEED = 1 };

static bool is_chosen(const struct scene *scene, char **names)
{
    return !*names || g_strv_contains((const char *const *)names, scene->name);
}

static bool check_names(char **names)
{
    unsigned known = 0;
    for (const struct scene *scene = scenes; scene->name; scene++)
        known += is_chosen(scene, names);
    if (!*names || known == g_strv_length(names))
        return true;
    fputs("Usage: tests/cluster/run [SCENE]...\n", stderr);
    for (const struct scene *scene = scenes; scene->name; scene++)
        fprintf(stderr, "  %-10s  %s\n", scene->name, scene->promise);
    return false;
}

static void play(char **names)
{
    for (const struct scene *scene = scenes; scene->name; scene++) {
        if (!is_chosen(scene, names))
            continue;
        int64_t began_ns = sc_monotonic_ns();
        printf("== %s: %s\n", scene->name, scene->promise);
        scene->play();
        printf("   ok, in %d s\n", (int)((sc_monotonic_ns() - began_ns) / SC_SECOND));
    }
}

/* ---- Audits of its own ---- */

/* Neither has the bucket's address. */
static void audit_readers(void)
{
    g_autoptr(cJSON) list = ask("reporting.v1.instances.list",
                                "{'definition':'doubled','as_of':'%s'}", day_text(1).text);
    const char *id = text_of(member(list, "instances")->child, "report_instance_id");
    g_autofree char *script = g_strdup_printf(
        "'%s' report get %s --format csv --out got >/dev/null\n"
        "curl -fsS -H \"Authorization: Bearer $(cat dashboard/dashboard/secret)\" -o downloaded.csv"
        " --json '{\"report_instance_id\":\"%s\",\"format\":\"csv\",\"table\":\"figures\"}'"
        " http://%s:%d/download\n"
        "cmp got/figures.csv downloaded.csv; cmp downloaded.csv collected/doubled_%s/figures.csv",
        ctl_path, id, id, site.dashboard.station.address, DASHBOARD_PORT, day_text(1).text);
    shell(script);
}

static void audit_bucket(void)
{
    g_autofree char *script = g_strdup_printf(
        "'%s' --data reporting backup backup >/dev/null 2>backup.log; test ! -s backup.log\n"
        "ls backup/data/artifacts | grep -q .",
        ctl_path);
    shell(script);
    artifacts_audit("backup/data/artifacts");
}

static void audit_permissions(void)
{
    for (const struct machine *broker = site.brokers; broker < site.brokers + BROKERS; broker++) {
        REQUIRE(count_in_log(broker, "TLS required for client connections") > 0,
                "%s does not insist on TLS", broker->actor->name);
        REQUIRE(count_in_log(broker, "Violation") == 0, "%s refused a user something",
                broker->actor->name);
    }
}

static void audit(void)
{
    leftovers_audit();
    sagas_audit();
    /* So every number that is checked comes out of the bucket. */
    shell("rm reporting/copies/*");
    audit_readers();
    reports_audit();
    audit_bucket();
    audit_permissions();
    questions_close();
    stream_close();
    cast_close();
    remains_audit();
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    if (!check_names(argv + 1))
        return EXIT_USAGE;
    g_autofree char *minio = minio_find();
    if (!minio || !network_open()) {
        printf("SKIPPED: the cluster test, as %s\n",
               minio ? "this user may not make a network namespace"
                     : "there is no minio on the PATH or in .cache/minio/bin");
        return EXIT_SKIPPED;
    }
    setlinebuf(stdout);
    minio_set_environment();
    workplace_enter();
    clock_start();
    ledger_create();
    site_open(minio);
    await_replicas();
    reports_begin(SEED);
    sagas_begin(SEED);

    play(argv + 1);
    sagas_finish();
    audit();

    tally_print();
    puts("Every promise was kept.");
    return workplace_remove();
}
