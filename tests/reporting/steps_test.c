/* The chains, and what each step promises when it is repeated or fails. */
#include <utime.h>

#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/reports.h"

#define MARKET "'market_data':{'file':'fx.csv','columns':{'Currency':'text','Rate':'number'}}"
#define PREPARED "'run':{'pre_processing':'substitute','prepared_input':'prepared.tar.gz'}"
#define IGNORED "'run':{'post_processing':'ignore'}"

/* Each step, in a chain that has it, with what that chain leaves. */
static const struct chain {
    const char *step, *members;
    int bundles, artifacts, tables;
    int artifacts_before; /* of the steps before this one */
} chains[] = {
    {"gather_trades", MARKET, 1, 4, 1, 0},
    {"gather_market_data", MARKET, 1, 4, 1, 1},
    {"assemble_bundle", MARKET, 1, 4, 1, 2},
    {"prepare_ore_package", MARKET, 1, 4, 1, 2},
    {"resolve_prepared_input", PREPARED, 0, 2, 1, 0},
    {"submit_compute", MARKET, 1, 4, 1, 3},
    {"collect_compute_results", MARKET, 1, 4, 1, 3},
    {"ignore_compute_results", IGNORED, 1, 3, 0, 2},
    {"finalise", MARKET, 1, 4, 1, 4},
};

static void assert_one_of_everything(struct world *world, const char *id, const struct chain *chain)
{
    const char *instance = ended_report(world, id);
    assert_json(instance, "/state", "'completed'");
    assert_json(world_ended_run(world, id), "/status", "'completed'");
    ck_assert_int_eq(stored(world, "SELECT count(*) FROM bundles"), chain->bundles);
    ck_assert_int_eq(count_at(instance, "/artifacts"), chain->artifacts);
    ck_assert_int_eq(count_entries(world->data, "artifacts"),
                     chain->artifacts + (chain->tables > 0));
    ck_assert_int_eq(count_at(instance, "/tables"), chain->tables);
    ck_assert_int_eq(stored(world, "SELECT ifnull(sum(row_count), 0) FROM result_tables"),
                     chain->tables);
    if (chain->tables > 0)
        assert_json(rows_of(world, id, "total"), "", TOTAL_ROWS);
}

/* ---- The chains ---- */

TEST(a_report_without_market_data_takes_all_seven_steps)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *notices = responder_open(world, SC_REPORT_FINISHED_PREFIX "sum");
    define_total(world, "sum", NULL);
    const char *id = trigger(world, "sum");

    assert_json(next_call(notices)->body, "",
                textf("{'report_instance_id':'%s','definition':'sum','as_of':'" AS_OF "',"
                      "'state':'completed','failure':null}",
                      id));
    const char *instance = report(world, id);
    assert_json(instance, "/tables", "[{'name':'total','rows':1,'columns':['n','amount']}]");
    assert_json(instance, "/substituted", "[]");
    assert_json(instance, "/warnings", "[]");
    assert_json(instance, "/bundle/trades", json_at(instance, "/artifacts/0/key"));
    assert_json(instance, "/bundle/market_data", "null");
    ck_assert_str_eq(text_at(instance, "/instance_id"), id);
    assert_json(rows_of(world, id, "total"), "", TOTAL_ROWS);
    ck_assert_str_eq(chain_of(world, id),
                     "gather_trades gather_market_data assemble_bundle prepare_ore_package "
                     "submit_compute collect_compute_results finalise");
}

TEST(both_phases_can_be_substituted_and_then_no_trades_are_needed)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define(world, "{'name':'smoke'," TOTAL ",'run':{'pre_processing':'substitute',"
                  "'prepared_input':'prepared.tar.gz','post_processing':'ignore'}}");
    const char *id = trigger(world, "smoke"), *instance = ended_report(world, id);

    assert_json(instance, "/state", "'completed'");
    assert_json(instance, "/substituted", "['pre_processing','post_processing']");
    assert_json(instance, "/bundle", "null");
    assert_json(instance, "/tables", "[]");
    assert_json(instance, "/artifacts/1/name", "'output'");
    ck_assert_str_eq(chain_of(world, id),
                     "resolve_prepared_input submit_compute ignore_compute_results finalise");
}

TEST(the_bundle_id_follows_from_the_step_id)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "assemble_bundle");
    define_total(world, "sum", NULL);
    const struct call *command = command_for(step, trigger(world, "sum"));
    const char *digest =
        keep(g_compute_checksum_for_string(G_CHECKSUM_SHA256, command->step_id, -1));
    assert_json(deliver(command, "assemble_bundle", command->step_id).result, "/bundle_id",
                textf("'%.32s'", digest));
}

/* ---- Repeats ---- */

/* The library joins deliveries that have one step id, so a third under another id is what makes two
 * handlers race for the record. */
TEST_ROUNDS(a_step_delivered_twice_at_once_leaves_one_of_everything, G_N_ELEMENTS(chains))
{
    const struct chain *chain = &chains[_i];
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, chain->step);
    struct responder *twin = responder_open(world, "test.twin");
    define_total(world, "sum", chain->members);
    const char *id = trigger(world, "sum");
    const struct call *command = command_for(step, id);

    deliver_to(command, chain->step, command->step_id, "test.unheard");
    deliver_to(command, chain->step, "twin", "test.twin");
    struct delivered answer = deliver(command, chain->step, command->step_id);
    const struct call *other = next_call(twin);
    /* A compute node with one slot. */
    if (g_strcmp0(sc_message_header(other->message, SC_HEADER_OUTCOME), "busy") != 0)
        ck_assert_str_eq(other->body, answer.result);

    pass_back(command, answer);
    assert_one_of_everything(world, id, chain);
}

TEST_ROUNDS(a_step_delivered_across_kills_leaves_one_of_everything, G_N_ELEMENTS(chains))
{
    const struct chain *chain = &chains[_i];
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, chain->step);
    define_total(world, "sum", chain->members);
    const char *id = trigger(world, "sum");
    const struct call *command = command_for(step, id);

    /* Killed at whatever point the work has reached, and then between its commit and its answer. */
    deliver_to(command, chain->step, command->step_id, "test.unheard");
    ck_assert_int_eq(natsConnection_Flush(world->nats), NATS_OK);
    restart_after_kill(world, NULL);
    struct delivered lost = deliver(command, chain->step, command->step_id);
    restart_after_kill(world, NULL);

    /* A step that read its files again would now make a second artifact. */
    put_source(world, "trades.csv", "Book,Amount\nA,1\n");
    put_source(world, "fx.csv", "Currency,Rate\nUSD,2\n");
    put_source(world, "prepared.tar.gz", "spoilt");
    struct delivered answer = deliver(command, chain->step, command->step_id);
    ck_assert_str_eq(answer.result, lost.result);

    pass_back(command, answer);
    assert_one_of_everything(world, id, chain);
}

/* ---- Failures ---- */

static const char *assert_failed_at(struct world *world, const char *id, const char *step)
{
    const char *instance = ended_report(world, id);
    failure_of(instance, step);
    assert_json(instance, "/failure/reason", "'step_failed'");
    assert_json(world_ended_run(world, id), "/status", "'compensated'");
    return instance;
}

TEST(a_failure_at_any_step_fails_the_instance_and_keeps_what_was_made)
{
    g_autoptr(world_t) world = reports_open(NULL);
    for (const struct chain *chain = chains; chain < chains + G_N_ELEMENTS(chains); chain++) {
        struct responder *step = intercept(world, chain->step);
        define_total(world, "sum", chain->members);
        const char *id = trigger(world, "sum");
        pass_back(command_for(step, id), (struct delivered){NULL, "failed", "out of paper"});

        const char *instance = assert_failed_at(world, id, chain->step);
        assert_contains(text_at(instance, "/failure/message"), "out of paper");
        ck_assert_int_eq(count_at(instance, "/artifacts"), chain->artifacts_before);
        responder_leave(step);
    }
}

TEST(bad_input_fails_its_step_at_once_and_is_named)
{
    static const struct {
        const char *members, *step, *words;
    } cases[] = {
        {"'trades':{'file':'gone.csv','columns':{'a':'text'}}," TOTAL, "gather_trades", "gone.csv"},
        {TRADES "," TOTAL ",'market_data':{'file':'fx/{as_of}.csv','columns':{'a':'text'}}",
         "gather_market_data", "fx/" AS_OF ".csv"},
        {TOTAL ",'run':{'pre_processing':'substitute','prepared_input':'fx.csv'}",
         "resolve_prepared_input", "fx.csv"},
        {TRADES ",'app':'sql','queries':{'q':'select nonesuch from trades'}", "submit_compute",
         "nonesuch"},
    };
    g_autoptr(world_t) world = reports_open(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        define(world, textf("{'name':'bad',%s}", cases[i].members));
        const char *id = trigger(world, "bad");
        assert_contains(text_at(assert_failed_at(world, id, cases[i].step), "/failure/message"),
                        cases[i].words);
        ck_assert_ptr_null(strstr(json_at(world_run(world, id), "/steps"), "\"attempts\":2"));
    }
}

TEST(an_output_that_is_not_in_the_store_is_not_recorded)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "submit_compute");
    const char *const configurations[][2] = {{MARKET, "collect_compute_results"},
                                             {IGNORED, "ignore_compute_results"}};
    for (size_t i = 0; i < G_N_ELEMENTS(configurations); i++) {
        define_total(world, "sum", configurations[i][0]);
        const char *id = trigger(world, "sum");
        call_complete(command_for(step, id), json("{'output':'%064d'}", 0));
        assert_failed_at(world, id, configurations[i][1]);
    }
}

TEST(a_cancelled_instance_is_not_completed_by_a_late_step)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "finalise");
    define_total(world, "sum", NULL);
    const char *id = trigger(world, "sum");
    const struct call *command = command_for(step, id);

    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, json("{'instance_id':'%s'}", id));
    const char *cancelled = ended_report(world, id);
    assert_json(cancelled, "/state", "'cancelled'");
    assert_json(cancelled, "/failure/reason", "'cancelled'");

    assert_contains(deliver(command, "finalise", command->step_id).message, "is cancelled");
    ck_assert_str_eq(report(world, id), cancelled);
    assert_json(rows_of(world, id, "total"), "", TOTAL_ROWS);
}

static const char *fail_report(struct world *world, const char *id, const char *message)
{
    return world_ok(world, SC_REPORT_SUBJECT_FAIL,
                    json("{'request':{'report_instance_id':'%s'},'failure':{'reason':'no_worker',"
                         "'step':'finalise','message':'%s'}}",
                         id, message));
}

TEST(the_first_writer_of_an_end_wins)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "sum", NULL);
    const char *completed = trigger(world, "sum"), *before = ended_report(world, completed);
    fail_report(world, completed, "late");
    ck_assert_str_eq(report(world, completed), before);

    struct responder *step = intercept(world, "finalise");
    const char *failed = trigger(world, "sum");
    command_for(step, failed);
    fail_report(world, failed, "first");
    fail_report(world, failed, "second");
    assert_json(report(world, failed), "/failure",
                "{'step':'finalise','reason':'no_worker','message':'first'}");

    assert_json(fail_report(world, "unknown", "nothing to undo"), "/state", "null");
}

/* ---- Stale market data ---- */

TEST(market_data_older_than_as_of_is_a_warning_on_the_instance)
{
    static const time_t noon_before = 1774872000, noon_of = 1774958400; /* of AS_OF, in UTC */
    static const struct {
        const char *file, *date_type, *dates[2];
        time_t written; /* 0 for now */
        const char *as_of, *warning;
    } cases[] = {
        {"fx.csv", "date", {"2026-03-27", "2026-03-30"}, 0, AS_OF, "date in fx.csv is 2026-03-30"},
        {"fx.csv", "date", {AS_OF, "2026-03-30"}, noon_before, AS_OF, NULL},
        {"{as_of}.csv", "date", {"2026-03-30", ""}, 0, AS_OF, "is 2026-03-30"},
        {"{as_of}.csv", "text", {"", ""}, noon_before, AS_OF, NULL},
        {"fx.csv", "text", {"", ""}, noon_before, AS_OF, "fx.csv was last written on 2026-03-30"},
        {"fx.csv", "date", {"", ""}, noon_before, AS_OF, "fx.csv was last written on 2026-03-30"},
        {"fx.csv", "text", {"", ""}, noon_of, AS_OF, NULL},
        {"fx.csv", "text", {"", ""}, 0, "2200-01-01", NULL},
    };
    ck_assert(g_setenv("TZ", "UTC", true));
    g_autoptr(world_t) world = reports_open(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *path = write_file(
            textf("%s/%s", world->sources, cases[i].file[0] == '{' ? AS_OF ".csv" : "fx.csv"),
            textf("Day,Rate\n%s,1.1\n%s,1.2\n", cases[i].dates[0], cases[i].dates[1]));
        /* A minute ahead, so that midnight cannot come between this and the step. */
        time_t written = cases[i].written ? cases[i].written : time(NULL) + 60;
        ck_assert_int_eq(utime(path, &(struct utimbuf){written, written}), 0);
        define_total(world, "sum",
                     textf("'market_data':{'file':'%s','columns':{'Day':'%s','Rate':'number'}}",
                           cases[i].file, cases[i].date_type));
        const char *id = trigger_with(world, "sum", cases[i].as_of, "");

        const char *instance = ended_report(world, id);
        const char *state = cases[i].warning ? "'completed_with_warnings'" : "'completed'";
        assert_json(instance, "/state", state);
        assert_json(world_ended_run(world, id), "/status", state);
        if (cases[i].warning) {
            assert_json(instance, "/warnings/0/step", "'gather_market_data'");
            assert_contains(text_at(instance, "/warnings/0/message"), cases[i].warning);
        }
    }
}
