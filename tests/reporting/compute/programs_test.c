/* Programs as apps: what they are given, what becomes of what they leave, and which node runs them.
 */
#include <signal.h>

#include "reporting/compute/command.h"
#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/reports.h"
#include "tests/support/doc.h"

/* The test's own node has a shell as its app, so that each report can bring its script. */
#define SCRIPTED "[app script]\nprogram = sh\narguments = -c 'sh \"$STEPCHAIN_PARAMETER_script\"'\n"

static const char *script_members(struct world *world, const char *script, const char *more)
{
    const char *path = write_file(textf("%s/script", world->folder), script);
    return textf(TRADES
                 ",'app':'script','parameters':{'script':{'type':'text','default':'%s'}}%s%s",
                 path, more ? "," : "", more ? more : "");
}

static const char *run_script(struct world *world, const char *script, const char *more)
{
    return run_report(world, script_members(world, script, more));
}

TEST(the_manuals_program_is_split_joined_and_summed)
{
    g_autoptr(world_t) world = reports_open("compute");
    world_stop_server(world);
    write_file(textf("%s/haircut.sh", world->folder), doc_block("doc/compute.org", "program"));
    shell(world->folder, "chmod +x haircut.sh");
    const char *configuration =
        write_file(textf("%s/node.conf", world->folder), doc_block("doc/compute.org", "apps"));
    world_start_server(world, ARGS("--config", configuration));
    world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT, doc_block("doc/compute.org", "split"));
    const char *instance = ended_report(world, trigger(world, "collateral"));
    assert_json(table_of(world, instance, "haircuts"), "",
                "[['A',7.5,1],['A',15.375,1],['B',22.5,2]]");
    assert_json(table_of(world, instance, "total"), "", "[[45.375]]");

    put_source(world, "trades.csv", "Book,Amount\n\"Alder, Ltd\",1234567.5\n");
    instance = ended_report(world, trigger(world, "collateral"));
    assert_json(table_of(world, instance, "haircuts"), "", "[['Alder, Ltd',925925.625,1]]");
}

TEST(a_program_gets_exact_csv_the_date_and_nothing_of_the_servers)
{
    g_setenv("SERVERS_SECRET", "1", true);
    g_autoptr(world_t) world = open_with_apps(SCRIPTED "environment = DESK=fx\n");
    put_source(world, "trades.csv", "Book,Amount\n\"a,\"\"b\"\"\",0.30000000000000004\n007,N/A\n");
    const char *instance =
        run_script(world,
                   textf("cp Input/* %s; env > %s/env; cp Input/trades.csv Output/Echo.CSV",
                         world->folder, world->folder),
                   "'market_data':{'file':'fx.csv','columns':{'Rate':'number'}}");
    assert_json(table_of(world, instance, "echo"), "",
                "[['a,\\\"b\\\"',0.30000000000000004],['007',null]]");
    ck_assert_str_eq(read_file(textf("%s/trades.csv", world->folder)),
                     "book,amount\n\"a,\"\"b\"\"\",0.30000000000000004\n007,\n");
    ck_assert_str_eq(read_file(textf("%s/market_data.csv", world->folder)), "rate\n1.1\n");
    assert_json(read_file(textf("%s/job.json", world->folder)), "",
                textf("{'as_of':'" AS_OF "','parameters':{'script':'%s/script'}}", world->folder));
    ck_assert_str_eq(shell(world->folder,
                           "cut -d= -f1 env | grep -vx 'PWD\\|SHLVL\\|_' | LC_ALL=C sort | xargs"),
                     "DESK HOME LANG PATH STEPCHAIN_AS_OF STEPCHAIN_PARAMETER_script TMPDIR\n");
}

#define LEAVES(text) "printf '" text "' > Output/t.csv"

TEST(a_columns_values_settle_its_type_across_all_workunits)
{
    static const char *const cases[][3] = {
        {LEAVES("a,b,c\\r\\n1e3,NA,NA\\r\\n\\r\\n-.5,2,x\\r\\n"), NULL,
         "[[1000,null,'NA'],[-0.5,2,'x']]"},
        {LEAVES("book;n\\n12;12345678901234567891\\n"), NULL, "[['12','12345678901234567891']]"},
        {"grep -q B Input/trades.csv && " LEAVES("z,id\\n1,007\\n") " || " LEAVES("id\\n12\\n"),
         "'split':{'workunits':2}", "[['12',null,1],['007',1,2]]"},
        {LEAVES("a\\n"), NULL, "[]"},
        {LEAVES("status\\nfailed\\n"), NULL, "[['failed']]"},
        {LEAVES("a\\n1\\n\"\"\\n"), NULL, "[[1],[null]]"},
        {LEAVES("a\\n1\\n2\\n"), "'queries':{'t':'select sum(a) / 2, count(*) from t, trades'}",
         "[[4.5,6]]"},
    };
    g_autoptr(world_t) world = open_with_apps(SCRIPTED);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_json(table_of(world, run_script(world, cases[i][0], cases[i][1]), "t"), "",
                    cases[i][2]);
}

TEST(a_sqlite_file_gives_its_tables_and_other_files_are_only_kept)
{
    g_autoptr(world_t) world = open_with_apps(SCRIPTED);
    struct sc_error error;
    g_autoptr(sqlite3) db = tables_create(textf("%s/made.db", world->folder), &error);
    assert_went(tables_run(db, &error,
                           "create table t(a, b); insert into t values ('1', 9007199254740993)"));
    const char *instance =
        run_script(world,
                   textf("cp %s/made.db Output; mkdir Output/more; touch Output/more/größe.csv",
                         world->folder),
                   NULL);
    ck_assert_str_eq(tables_in(instance), "t");
    assert_json(table_of(world, instance, "t"), "", "[['1',9007199254740993]]");

    assert_went(tables_run(db, &error, "insert into t values (x'00', 1)"));
    assert_contains(
        failure_of(run_script(world, textf("cp %s/made.db Output", world->folder), NULL),
                   "collect_compute_results"),
        "Output/made.db: table t: column \"a\" holds a blob");
}

TEST(a_program_that_fails_or_leaves_what_is_no_table_fails_the_report)
{
    static const char *const cases[][4] = {
        {"seq 9999; echo no curve >&2; exit 3", NULL, "submit_compute", "9999 no curve"},
        {"echo bad quote > Output/log.txt; exit 3", NULL, "submit_compute",
         "script: the app exited with status 3; Output/log.txt: bad quote"},
        {"mkfifo Output/t.csv", NULL, "submit_compute",
         "Output/t.csv is neither a file nor a folder"},
        {"echo nothing to do", NULL, "collect_compute_results",
         "script left no CSV or SQLite file in Output/; it printed: nothing to do"},
        {LEAVES("a;b\\nx;1234,5\\n"), NULL, "collect_compute_results",
         "\"1234,5\" is not a finite number with a decimal point"},
        {LEAVES("Prices,,\\na,b,c\\n"), NULL, "collect_compute_results",
         "line 1 must be the header"},
        {"echo a > Output/rows_left_out.csv", NULL, "collect_compute_results",
         "tells of the report's input"},
        {LEAVES(""), NULL, "collect_compute_results", "Output/t.csv: it is empty"},
        {LEAVES("a,b\\n1,2\\n3"), NULL, "collect_compute_results",
         "line 3 has 1 values, where the header has 2"},
        {LEAVES("a\\n1\\nnan\\n"), NULL, "collect_compute_results",
         "t.csv: line 3, column \"a\": \"nan\" is not a finite number"},
        {LEAVES("a\\n\\351\\n"), NULL, "collect_compute_results",
         "line 2, column \"a\": it is not UTF-8"},
        {LEAVES("a\\n") "; cp Output/t.csv Output/T.tsv", NULL, "collect_compute_results",
         "gives the table t too"},
        {"echo a > Output/$(tail -1 Input/trades.csv | cut -c1).csv", "'split':{'workunits':2}",
         "collect_compute_results", "only 1 of the 2 workunits left the table a"},
        {LEAVES("a\\n1\\nERROR\\n"), NULL, "collect_compute_results",
         "t.csv: line 3, column \"a\": \"ERROR\" is not a finite number"},
        {LEAVES("a\\n1\\nlater\\n"), "'queries':{'q':'select sum(a) from t'}",
         "collect_compute_results", "query \"q\": cannot add up the text \"later\""},
    };
    g_autoptr(world_t) world = open_with_apps(SCRIPTED);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *message = failure_of(run_script(world, cases[i][0], cases[i][1]), cases[i][2]);
        assert_contains(g_strdelimit((char *)message, "\n", ' '), cases[i][3]);
    }
    ck_assert_int_eq(count_entries(world->data, "scratch"), 0);
}

TEST(a_program_is_stopped_at_its_time_limit)
{
    g_autoptr(world_t) world = open_with_apps(SCRIPTED "timeout = 100ms\n");
    assert_contains(failure_of(run_script(world, "sleep 100", NULL), "submit_compute"),
                    "script: the app ran past its limit of 100ms");
}

TEST(an_app_keeps_to_its_own_slots)
{
    g_autoptr(world_t) world = open_with_apps("slots = 3\n" SCRIPTED "slots = 1\n");
    const char *gate = write_file(textf("%s/gate", world->folder), "");
    const char *script = textf("set -e; mkdir %s.turn; while [ -e %s ]; do sleep 0.01; done;"
                               "rmdir %s.turn; cp Input/trades.csv Output",
                               gate, gate, gate);
    define(world,
           textf("{'name':'r',%s}", script_members(world, script, "'split':{'workunits':3}")));
    const char *id = trigger(world, "r");
    WAIT_UNTIL(g_file_test(textf("%s.turn", gate), G_FILE_TEST_IS_DIR));
    WAIT_UNTIL(strstr(
        world_ok(world, SC_SUBJECT_INSTANCES_HISTORY, json("{'instance_id':'%s'}", id)), "busy"));
    ck_assert_int_eq(remove(gate), 0);
    ck_assert_int_eq(count_at(table_of(world, ended_report(world, id), "trades"), ""), 3);
}

/* ---- Several nodes ---- */

static bool has_app(struct world *world, const char *app)
{
    return world_try(world, textf(COMPUTE_APP_PREFIX "%s", app), "") != NULL;
}

static GPid start_node(struct world *world)
{
    const char *configuration = write_file(textf("%s/node.conf", world->folder), SCRIPTED);
    GPid node = start_other_server(
        world, build_path("tools/engine-server"),
        ARGS("--data", world->data, "--role", "compute", "--config", configuration));
    WAIT_UNTIL(has_app(world, "script"));
    return node;
}

/* The outcome that a node gives for a command without a step id. */
static const char *outcome_for(struct world *world, const char *app)
{
    natsMsg *reply = NULL;
    ck_assert_int_eq(natsConnection_RequestString(&reply, world->nats, COMPUTE_SUBJECT_SUBMIT,
                                                  json("{'app':'%s'}", app),
                                                  PATIENCE_NS / SC_MILLISECOND),
                     NATS_OK);
    const char *outcome = textf("%s", sc_message_header(reply, SC_HEADER_OUTCOME));
    natsMsg_Destroy(reply);
    return outcome;
}

TEST(a_workunit_finds_the_node_that_has_its_app_and_waits_while_that_is_away)
{
    g_autoptr(world_t) world = reports_open(NULL);
    GPid node = start_node(world);
    const char *instance =
        run_script(world, "cp Input/trades.csv Output/t.csv",
                   "'split':{'workunits':3},'queries':{'q':'select sum(amount) from t'}");
    assert_json(table_of(world, instance, "q"), "", "[[60.5]]");
    /* So many that the node without the app is sure to have heard one, and learnt of the app. */
    for (int i = 0; i < 40; i++)
        outcome_for(world, "script");
    ck_assert_int_eq(process_end(node, SIGTERM), 0);

    WAIT_UNTIL(!has_app(world, "script"));
    ck_assert_str_eq(outcome_for(world, "script"), "busy");
    const char *id = trigger(world, "r");
    node = start_node(world);
    assert_json(table_of(world, ended_report(world, id), "q"), "", "[[60.5]]");
    ck_assert_int_eq(process_end(node, SIGTERM), 0);
}

TEST(an_app_that_no_node_has_fails_the_report_by_name)
{
    g_autoptr(world_t) world = open_with_apps("slots = 3\n" SCRIPTED);
    const char *node = world_ok(world, COMPUTE_SUBJECT_NODES, "");
    assert_json(node, "/apps", "['sql','script']");
    assert_json(node, "/slots", "3");
    assert_contains(failure_of(run_report(world, TRADES ",'app':'pricer'"), "submit_compute"),
                    "no compute node has the app \"pricer\"");
}

TEST(a_node_with_a_faulty_app_does_not_start)
{
    static const char *const cases[][2] = {
        {"[app a]\nslots = 1", "[app a] needs a program"},
        {"[app a]\nprogram = ./gone", "there is no program"},
        {"[app a]\nprogram = sh\nenvironment = HOME", "such as NAME=VALUE"},
        {"[app sql]\nprogram = sh", "is built in"},
        {"[app a.b]\nprogram = sh", "an app's name"},
    };
    const char *folder = scratch_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct finished server = process_run(
            ARGS(build_path("tools/engine-server"), "--data", folder, "--role", "compute",
                 "--config", write_file(textf("%s/node.conf", folder), cases[i][0])));
        ck_assert_int_ne(server.status, 0);
        assert_contains(server.err, cases[i][1]);
    }
}
