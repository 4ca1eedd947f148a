#include <signal.h>

#include "proto/subjects.h"
#include "reporting/artifacts/file.h"
#include "reporting/artifacts/tarball.h"
#include "reporting/compute/command.h"
#include "reporting/compute/package.h"
#include "reporting/sources/gather.h"
#include "tests/reporting/compute/helpers.h"
#include "tests/support/world.h"

#define TOTAL "'queries':{'total':'select count(*) n, max(value) v from trades'}"
#define TOTAL_TEXT "total(n:number,v:number) 3|7"
#define FOR_EVER "'queries':{'q':'" ENDLESS "select count(*) from n'}"

static struct sc_error error;

static const char *adopt(struct world *world, struct artifact_store *store, const char *name)
{
    struct artifact package;
    assert_went(
        package_adopt(store, world->sources, name, "2026-03-31", ALWAYS_WANTED, &package, &error));
    return textf("%s", package.key);
}

static const char *package_prepared(struct world *world, struct artifact_store *store)
{
    write_file(textf("%s/Input/trades.csv", world->folder), TRADES_CSV);
    shell(world->folder, textf("tar -czf '%s/2026-03-31.tar.gz' ./Input", world->sources));
    return adopt(world, store, "{as_of}.tar.gz");
}

static const char *package_gathered(struct world *world, struct artifact_store *store)
{
    write_file(textf("%s/t.csv", world->sources), TRADES_CSV);
    struct source source = {"trades", .file = "t.csv",
                            .columns =
                                &(struct source_column){"Value", "value", .type = COLUMN_NUMBER},
                            .column_count = 1};
    struct gathered gathered;
    struct artifact package;
    struct gathering gathering = {world->sources, "2026-03-31", .store = store};
    assert_went(source_gather(&source, &gathering, &gathered, &error));
    g_autoptr(scratch_t) folder = artifact_scratch(store, &error);
    assert_went(
        folder_make(scratch_path(folder, PACKAGE_TOP), &error) &&
        package_link(store, gathered.artifact.key, folder, "trades", ALWAYS_WANTED, &error) &&
        tarball_store_folder(store, folder, PACKAGE_TOP, ALWAYS_WANTED, &package, &error));
    return textf("%s", package.key);
}

/* A run of one step, which has attempts to spare. */
static void submit(struct world *world, const char *id, const char *command)
{
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'compute','steps':[{'name':'submit','subject':'" COMPUTE_SUBJECT_SUBMIT
                  "','input':'$/request','heartbeat':'1s','retry':{'attempts':3}}]}"));
    world_ok(world, SC_SUBJECT_START,
             textf("{\"type\":\"compute\",\"instance_id\":\"%s\",\"request\":%s}", id, command));
}

static const char *output_of(struct world *world, const char *id)
{
    const char *run = world_ended_run(world, id);
    assert_json(run, "/status", "'completed'");
    return text_at(run, "/result/output");
}

static bool app_has_begun(struct world *world)
{
    return *shell(world->data, "ls -d scratch/*/Output 2>/dev/null || true");
}

TEST(work_that_is_done_twice_leaves_one_package_and_one_output)
{
    g_autoptr(world_t) world = world_open("engine,compute");
    g_autoptr(store_t) store = open_store(world->data);
    const char *package = package_gathered(world, store);
    ck_assert_str_eq(package_gathered(world, store), package);
    ck_assert_str_eq(adopt(world, store, package), package);
    submit(world, "a", workunit_command(package, TOTAL));
    submit(world, "b", workunit_command(package, TOTAL));
    ck_assert_str_eq(output_of(world, "a"), output_of(world, "b"));
    ck_assert_str_eq(output_text(store, output_of(world, "a")), TOTAL_TEXT);
    ck_assert_int_eq(count_entries(world->data, "artifacts"), 3);
    ck_assert_int_eq(count_entries(world->data, "scratch"), 0);
}

TEST(a_fault_of_the_command_fails_the_step_at_the_first_attempt)
{
    g_autoptr(world_t) world = world_open("engine,compute");
    g_autoptr(store_t) store = open_store(world->data);
    const char *package = package_prepared(world, store);
    const char *const cases[][2] = {
        {workunit_command(package, "'queries':{'q':'select x'}"), "query \"q\": no such column: x"},
        {workunit_command(package, "'queries':{'q':'select 1','Q':'select 2'}"),
         "same name in SQL"},
        {workunit_command(package, "'queries':{'../q':'select 1'}"), "queries: must have names"},
        {workunit_command("../engine.db", TOTAL), "package: must be an artifact's key"},
        {workunit_command(keep(g_strnfill(ARTIFACT_KEY_LENGTH, '0')), TOTAL),
         "cannot read artifact"},
        {json("{'package':'%s','app':'/bin/true','as_of':'2026-03-31'," TOTAL "}", package),
         "app: must be"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        submit(world, textf("%zu", i), cases[i][0]);
        const char *run = world_ended_run(world, textf("%zu", i));
        assert_contains(text_at(run, "/error"), cases[i][1]);
        assert_json(run, "/steps/0/attempts", "1");
    }
    ck_assert_int_eq(count_entries(world->data, "scratch"), 0);
}

TEST(a_full_node_answers_busy_until_a_cancel_frees_its_slot)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    world_start_server(world, ARGS("--role", "engine,compute", "--slots", "1"));
    g_autoptr(store_t) store = open_store(world->data);
    const char *package = package_prepared(world, store);
    submit(world, "endless", workunit_command(package, FOR_EVER));
    WAIT_UNTIL(app_has_begun(world));

    natsMsg *command =
        sc_message_new(COMPUTE_SUBJECT_SUBMIT, NULL, sc_span_of(workunit_command(package, TOTAL)),
                       ARGS(SC_HEADER_STEP_ID, "other", SC_HEADER_ATTEMPT, "1"));
    natsMsg *reply = NULL;
    ck_assert_int_eq(
        natsConnection_RequestMsg(&reply, world->nats, command, PATIENCE_NS / SC_MILLISECOND),
        NATS_OK);
    ck_assert_pstr_eq(sc_message_header(reply, SC_HEADER_OUTCOME), "busy");
    natsMsg_Destroy(command);
    natsMsg_Destroy(reply);

    submit(world, "next", workunit_command(package, TOTAL));
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, json("{'instance_id':'endless'}"));
    ck_assert_str_eq(output_text(store, output_of(world, "next")), TOTAL_TEXT);
    ck_assert_int_eq(count_entries(world->data, "scratch"), 0);
}

TEST(a_server_stops_cleanly_in_the_middle_of_an_endless_query)
{
    g_autoptr(world_t) world = world_open("engine,compute");
    g_autoptr(store_t) store = open_store(world->data);
    submit(world, "a", workunit_command(package_prepared(world, store), FOR_EVER));
    WAIT_UNTIL(app_has_begun(world));
    world_stop_server(world);
    ck_assert_int_eq(count_entries(world->data, "scratch"), 0);
}

TEST(a_draining_node_takes_nothing_new_and_waits_for_its_app_until_a_second_signal)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    world_start_server(world, ARGS("--role", "engine,compute", "--slots", "2", "--drain", "1h"));
    g_autoptr(store_t) store = open_store(world->data);
    const char *package = package_prepared(world, store);
    submit(world, "a", workunit_command(package, FOR_EVER));
    WAIT_UNTIL(app_has_begun(world));
    kill(world->server, SIGTERM);
    WAIT_UNTIL(strstr(world_server_log(world), "draining for up to 1h"));
    submit(world, "b", workunit_command(package, TOTAL));
    WAIT_UNTIL(
        strstr(world_ok(world, SC_SUBJECT_INSTANCES_HISTORY, json("{'instance_id':'b'}")), "busy"));
    ck_assert(app_has_begun(world));
    world_stop_server(world);
    ck_assert_int_eq(count_entries(world->data, "scratch"), 0);
}

TEST(a_drain_ends_when_its_time_is_up)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    world_start_server(world, ARGS("--role", "engine,compute", "--drain", "1s"));
    g_autoptr(store_t) store = open_store(world->data);
    submit(world, "a", workunit_command(package_prepared(world, store), FOR_EVER));
    WAIT_UNTIL(app_has_begun(world));
    world_stop_server(world);
    assert_contains(world_server_log(world), "draining for up to 1s");
}

TEST(a_server_that_drains_works_as_usual_and_so_tells_of_a_failure)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    const char *gate = textf("%s/gate", world->folder);
    const char *script =
        write_file(textf("%s/app.sh", world->folder),
                   textf("touch %s; while [ -e %s ]; do sleep 0.01; done; exit 1", gate, gate));
    const char *config = write_file(textf("%s/node.conf", world->folder),
                                    textf("[app failing]\nprogram = sh\narguments = %s\n", script));
    world_start_server(world, ARGS("--role", "engine,compute", "--slots", "2", "--drain", "1h",
                                   "--config", config));
    g_autoptr(store_t) store = open_store(world->data);
    const char *package = package_prepared(world, store);
    submit(world, "a", workunit_command(package, FOR_EVER));
    WAIT_UNTIL(app_has_begun(world));
    submit(world, "b", json("{'package':'%s','app':'failing','as_of':'2026-03-31'}", package));
    WAIT_UNTIL(g_file_test(gate, G_FILE_TEST_EXISTS));

    kill(world->server, SIGTERM);
    WAIT_UNTIL(strstr(world_server_log(world), "draining"));
    ck_assert_int_eq(remove(gate), 0);
    WAIT_UNTIL(!json_is(world_run(world, "b"), "/steps/0/error", "null"));
}

TEST(a_kill_in_the_middle_leaves_one_output_and_no_work_folder)
{
    g_autoptr(world_t) world = world_open("engine,compute");
    g_autoptr(store_t) store = open_store(world->data);
    submit(world, "a",
           workunit_command(package_prepared(world, store),
                            "'queries':{'q':'" ENDLESS
                            "select count(*) n from (select i from n limit 2000000)'}"));
    WAIT_UNTIL(app_has_begun(world) || count_entries(world->data, "artifacts") > 1);
    world_kill_server(world);
    world_start_server(world, ARGS("--role", "engine,compute"));
    ck_assert_str_eq(output_text(store, output_of(world, "a")), "q(n:number) 2000000");
    ck_assert_int_eq(count_entries(world->data, "artifacts"), 2);
    ck_assert_int_eq(count_entries(world->data, "scratch"), 0);
}

TEST(a_prepared_archive_that_is_no_package_is_refused_by_name_and_not_kept)
{
    const char *folder = scratch_folder();
    g_autoptr(store_t) store = open_store(folder);
    shell(folder, "echo a > a.csv; tar -czf flat.tar.gz a.csv");
    struct artifact package;
    assert_refused(package_adopt(store, folder, "flat.tar.gz", "", ALWAYS_WANTED, &package, &error),
                   SC_CODE_INVALID, "flat.tar.gz: it has no Input/");
    assert_refused(package_adopt(store, folder, "gone.tar.gz", "", ALWAYS_WANTED, &package, &error),
                   SC_CODE_NOT_FOUND, "gone.tar.gz: there is no such file");
    ck_assert_int_eq(count_entries(folder, "artifacts"), 0);
}
