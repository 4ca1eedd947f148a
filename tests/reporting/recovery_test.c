/* Reporting and the engine agree in the end, whichever of them was away or has lost its data. */
#include <signal.h>
#include <stdio.h>

#include "tests/reporting/reports.h"

#define SUCCESS "{\"success\":true}"

/* Reporting alone, with the test as its engine. */
struct stage {
    struct world *world;
    struct responder *puts, *starts, *gets;
};

static struct stage stage_in(struct world *world)
{
    struct stage stage = {world, responder_open(world, SC_SUBJECT_DEFINITIONS_PUT),
                          responder_open(world, SC_SUBJECT_START),
                          responder_open(world, SC_SUBJECT_INSTANCES_GET)};
    world_start_server(world, ARGS("--role", "reporting"));
    define_total(world, "sum", NULL);
    return stage;
}

/* Answers whatever has come, repeats included, so that it can be asked in a wait. */
static bool answer_all(struct responder *responder, const char *answer)
{
    while (calls_waiting(responder) > 0)
        call_complete(next_call(responder), json("%s", answer));
    return true;
}

static bool is_in(const struct stage *stage, const char *id, const char *state)
{
    return g_str_equal(state_of(stage->world, id), state);
}

static const char *running_instance(const struct stage *stage)
{
    const char *id = trigger(stage->world, "sum");
    WAIT_UNTIL(answer_all(stage->puts, SUCCESS) && answer_all(stage->starts, SUCCESS) &&
               is_in(stage, id, "running"));
    return id;
}

TEST(a_start_waits_for_the_workflow_and_is_repeated_across_a_kill)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct stage stage = stage_in(world);
    const char *id = trigger(world, "sum");
    next_call(stage.puts);
    const struct call *repeated = next_call(stage.puts);
    assert_json(repeated->body, "/owner", "'reporting'");
    ck_assert_int_eq(calls_waiting(stage.starts), 0);

    restart_after_kill(world, ARGS("--role", "reporting"));
    WAIT_UNTIL(answer_all(stage.puts, SUCCESS) && calls_waiting(stage.starts) > 0);
    const struct call *start = next_call(stage.starts);
    ck_assert_str_eq(sc_message_header(start->message, SC_HEADER_OWNER), "reporting");
    ck_assert_str_eq(text_at(start->body, "/instance_id"), id);
    ck_assert_str_eq(state_of(world, id), "pending");
    call_complete(start, SUCCESS);
    WAIT_UNTIL(is_in(&stage, id, "running"));
}

TEST_ROUNDS(a_refused_start_fails_the_instance_and_the_queue_moves_on, 2)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct stage stage = stage_in(world);
    const char *first = trigger(world, "sum"), *second = trigger(world, "sum");
    const char *refusal = textf("{'success':false,'code':'%s','message':'not today'}",
                                _i == 0 ? "invalid" : "not_found");
    WAIT_UNTIL(answer_all(stage.puts, SUCCESS) && answer_all(stage.starts, refusal) &&
               is_in(&stage, second, "failed"));
    assert_json(report(world, first), "/failure",
                "{'step':null,'reason':'start_refused',"
                "'message':'the engine refused its run: not today'}");
}

TEST(an_instance_ends_as_its_run_did_while_reporting_was_away)
{
    static const struct {
        const char *run, *state, *failure;
    } cases[] = {
        {"'status':'compensation_failed','failure_reason':'no_worker',"
         "'failed_step':'gather_trades','error':'nobody came'",
         "failed", "{'step':'gather_trades','reason':'no_worker','message':'nobody came'}"},
        {"'status':'cancelled','failure_reason':'cancelled','failed_step':null,'error':null",
         "cancelled", "{'step':null,'reason':'cancelled','message':'cancelled'}"},
        {"'status':'completed'", "failed",
         "{'step':null,'reason':'results_lost','message':'its run has finished, but reporting`s "
         "database does not hold the results; run the report again'}"},
    };
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct stage stage = stage_in(world);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *id = running_instance(&stage);
        restart_after_kill(world, ARGS("--role", "reporting"));
        const char *answer = textf("{'success':true,'instance':{%s}}", cases[i].run);
        WAIT_UNTIL(answer_all(stage.gets, answer) && is_in(&stage, id, cases[i].state));
        assert_json(report(world, id), "/failure", cases[i].failure);
    }
}

TEST(runs_are_checked_when_the_broker_is_back_and_an_open_one_changes_nothing)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct stage stage = stage_in(world);
    const char *id = running_instance(&stage);
    world_kill_broker(world);
    world_start_broker(world);

    const struct call *check = next_call(stage.gets);
    ck_assert_str_eq(text_at(check->body, "/instance_id"), id);
    call_complete(check, json("{'success':true,'instance':{'status':'in_progress'}}"));
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM outbox") == 0);
    ck_assert_str_eq(state_of(world, id), "running");
}

/* ---- With the real engine ---- */

static GPid start_engine(struct world *world, const char *folder)
{
    return start_other_server(
        world, build_path("tools/engine-server"),
        ARGS("--role", "engine", "--data", textf("%s/%s", world->folder, folder)));
}

TEST(an_engine_whose_database_is_new_is_given_the_workflow_again)
{
    g_autoptr(world_t) world = reports_open("reporting,compute");
    define_total(world, "sum", NULL);
    const char *id = trigger(world, "sum");
    GPid engine = start_engine(world, "first");
    assert_json(ended_report(world, id), "/state", "'completed'");
    ck_assert_int_eq(process_end(engine, SIGTERM), 0);

    engine = start_engine(world, "second");
    complete_report(world, "sum");
    ck_assert_int_eq(process_end(engine, SIGTERM), 0);
}

TEST(a_run_that_the_engine_has_lost_starts_again_from_what_was_gathered)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "submit_compute");
    define_total(world, "sum", NULL);
    const char *id = trigger(world, "sum");
    command_for(step, id);
    const char *bundle = json_at(report(world, id), "/bundle");

    world_kill_server(world);
    for (const char *const *end = ARGS("", "-wal", "-shm"); *end; end++)
        ck_assert_int_eq(remove(textf("%s/engine.db%s", world->data, *end)), 0);
    put_source(world, "trades.csv", "Book,Amount\nA,1\n");
    world_start_server(world, NULL);

    const char *instance = ended_report(world, id);
    assert_json(instance, "/state", "'completed'");
    assert_json(instance, "/bundle", bundle);
    assert_json(rows_of(world, id, "total"), "", TOTAL_ROWS);
}
