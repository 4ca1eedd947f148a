/* Steps that send no command: sleep, wait and fail; `when`; and the run's own deadline. */
#include "proto/schedules.h"
#include "tests/engine/scenario.h"

#define WAIT_WITH(more) "{'name':'w','wait':'go'" more "}"

static struct world *world;
static struct responder *worker;

static void begin(const char *steps, const char *more, const char *request)
{
    world = world_open("engine");
    worker = responder_open(world, "*.*");
    define(world, steps, more);
    start(world, "r", request);
}

static const char *signal_body(const char *name, const char *value)
{
    return json("{'instance_id':'r','name':'%s','value':%s}", name, value);
}

static const char *give_signal(const char *name, const char *value)
{
    return world_ok(world, SC_SUBJECT_INSTANCES_SIGNAL, signal_body(name, value));
}

TEST(a_sleep_keeps_its_end_across_a_kill)
{
    begin("{'name':'s','sleep':'7d'}", "", "{}");
    const char *wakes_at = json_at(world_run(world, "r"), "/steps/0/wakes_at");
    int64_t wakes_at_ns;
    ck_assert(sc_instant_parse(text_at(wakes_at, ""), &wakes_at_ns));
    ck_assert_int_eq((wakes_at_ns - sc_wall_clock_ns()) / SC_HOUR, 7 * 24 - 1);
    restart_engine(world);
    const char *run = world_run(world, "r");
    ck_assert_str_eq(json_at(run, "/steps/0/wakes_at"), wakes_at);
    assert_json(run, "/steps/0/waiting_for", "'sleep'");
    world_close(world);
}

TEST(a_sleep_that_ran_out_in_an_outage_ends_with_a_null_result)
{
    begin("{'name':'s','sleep':'1s'}," STEP_WITH("a", ",'input':'$/results'"), "", "{}");
    int64_t over_ns = sc_wall_clock_ns() + SC_SECOND;
    world_kill_server(world);
    WAIT_UNTIL(sc_wall_clock_ns() > over_ns);
    restart_engine(world);
    assert_json(next_call(worker)->body, "", "{'s':null}");
    world_close(world);
}

TEST(a_signal_ends_a_wait_that_outlasted_a_kill_and_passes_digit_for_digit)
{
    begin(WAIT_WITH(""), "", "{}");
    restart_engine(world);
    assert_json(give_signal("go", "[9007199254740993, 0.10]"), "/status", "'completed'");
    ck_assert_str_eq(json_at(world_run(world, "r"), "/result"), "[9007199254740993, 0.10]");
    world_close(world);
}

TEST(an_early_signal_is_kept_across_a_kill_and_the_first_of_its_name_wins)
{
    begin(STEP("a") "," WAIT_WITH(""), "", "{}");
    const struct call *a = next_call(worker);
    assert_json(give_signal("go", "1"), "/duplicate", "false");
    restart_engine(world);
    assert_json(give_signal("go", "2"), "/duplicate", "true");
    call_complete(a, "");
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "1");
    world_close(world);
}

TEST(an_ended_run_acknowledges_a_signal_that_it_had_and_refuses_a_new_one)
{
    begin(WAIT_WITH(""), "", "{}");
    assert_json(give_signal("og", "1"), "/awaited", "false");
    assert_json(give_signal("go", "1"), "/awaited", "true");
    assert_json(give_signal("go", "1"), "/duplicate", "true");
    world_refused(world, SC_SUBJECT_INSTANCES_SIGNAL, signal_body("new", "1"), "conflict");
    world_close(world);
}

TEST(stray_signals_are_bounded_and_leave_room_for_the_awaited_one)
{
    begin(WAIT_WITH(""), "", "{}");
    for (int i = 0; i < 100; i++)
        give_signal(textf("stray%d", i), "1");
    world_refused(world, SC_SUBJECT_INSTANCES_SIGNAL, signal_body("more", "1"), "too_large");
    assert_json(give_signal("go", "1"), "/status", "'completed'");
    world_close(world);
}

TEST(a_wait_that_times_out_takes_its_otherwise)
{
    begin(WAIT_WITH(",'deadline':'50ms','otherwise':null") "," STEP("a"), "", "{}");
    assert_json(next_call(worker)->body, "/results", "{'w':null}");
    assert_json(world_run(world, "r"), "/history/0/event", "'timed_out'");
    world_close(world);
}

TEST(a_wait_with_no_otherwise_fails_and_a_retry_finds_the_signal_that_came_since)
{
    begin(WAIT_WITH(",'deadline':'50ms'"), STOP, "{}");
    assert_contains(text_at(expect_end(world, "r", "failed", "deadline_exceeded"), "/error"),
                    "before the signal go came");
    assert_json(give_signal("go", "7"), "/status", "'failed'");
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"));
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "7");
    world_close(world);
}

TEST(a_cancel_ends_a_wait_and_undoes_what_came_before)
{
    begin(UNDONE("a") "," WAIT_WITH(""), "", "{}");
    call_complete(next_call(worker), "");
    await_run(world, "r", "/steps/1/waiting_for", "'signal'");
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"));
    call_complete(expect_call(worker, "undo.a"), "");
    expect_end(world, "r", "cancelled", "cancelled");
    world_close(world);
}

static const struct {
    const char *condition, *request, *status;
} conditions[] = {
    {"'$/request/x','equals':1", "{'x':1.0}", "'failed'"},
    {"'$/request/x','equals':1", "{'x':'1'}", "'skipped'"},
    {"'$/request/x','equals':9007199254740993", "{'x':9007199254740992}", "'skipped'"},
    {"'$/request/x','not_equals':{'a':1,'b':2}", "{'x':{'b':2,'a':1}}", "'skipped'"},
    {"'$?/request/x','equals':null", "{}", "'failed'"},
    {"'$?/request/x','not_equals':null", "{}", "'skipped'"},
};

TEST(a_condition_compares_values_and_not_spellings)
{
    world = world_open("engine");
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        define(world,
               textf("{'name':'f','fail':'no','when':{'pointer':%s}}", conditions[i].condition),
               "");
        start(world, textf("r%zu", i), conditions[i].request);
        assert_json(world_ended_run(world, textf("r%zu", i)), "/steps/0/status",
                    conditions[i].status);
    }
    world_close(world);
}

TEST(a_condition_whose_pointer_finds_nothing_fails_the_run)
{
    begin(STEP_WITH("a", ",'when':{'pointer':'$/request/x','not_equals':1}"), "", "{}");
    expect_end(world, "r", "failed", "input_missing");
    world_close(world);
}

#define UNLESS_A_IS_5 ",'when':{'pointer':'$/results/a','not_equals':5}"

TEST(the_result_is_that_of_the_last_step_that_was_not_skipped)
{
    begin(STEP("a") "," STEP_WITH("b", UNLESS_A_IS_5), "", "{}");
    call_complete(next_call(worker), "5");
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "5");
    world_close(world);
}

TEST(a_fail_step_undoes_the_completed_steps_and_not_the_skipped)
{
    begin(UNDONE("a") "," UNDONE_WITH("b", UNLESS_A_IS_5) ",{'name':'f','fail':'refused'}", "",
          "{}");
    call_complete(next_call(worker), "5");
    const struct call *undo = expect_call(worker, "undo.a");
    assert_json(undo->body, "/failure", "{'reason':'step_failed','step':'f','message':'refused'}");
    call_complete(undo, "");
    expect_end(world, "r", "compensated", "step_failed");
    world_close(world);
}

TEST(the_runs_deadline_outlasts_a_kill_and_does_not_bound_the_undoing)
{
    begin(UNDONE("a") "," WAIT_WITH(",'deadline':'1h','otherwise':0"), ",'deadline':'3s'", "{}");
    call_complete(next_call(worker), "");
    await_run(world, "r", "/steps/0/status", "'completed'");
    restart_engine(world);
    const struct call *undo = expect_call(worker, "undo.a");
    assert_contains(text_at(undo->body, "/failure/message"), "the run's deadline of 3s");
    call_answer(undo, "busy", NULL);
    call_complete(expect_call(worker, "undo.a"), "");
    expect_end(world, "r", "compensated", "deadline_exceeded");
    world_close(world);
}

/* ---- A schedule's firing ---- */

static const char *fire(const char *body)
{
    return world_ask(world, SC_SUBJECT_WORKFLOW_TRIGGER, json("%s", body),
                     ARGS(SC_HEADER_FIRING_ID, "job@1", SC_HEADER_SCHEDULED_AT,
                          "2030-01-02T23:30:00Z", SC_HEADER_AS_OF, "2030-01-03"));
}

TEST(a_firing_starts_one_run_with_its_times_in_the_request)
{
    world = world_open("engine");
    define(world, WAIT_WITH(""), "");
    assert_json(fire("{'type':'t','request':{'n':0.10}}"), "/duplicate", "false");
    restart_engine(world);
    assert_json(fire("{'type':'t','request':{'n':0.10}}"), "/duplicate", "true");
    assert_json(world_run(world, "job@1"), "/request",
                "{'n':0.10,'scheduled_at':'2030-01-02T23:30:00Z','as_of':'2030-01-03'}");
    world_close(world);
}

TEST(a_trigger_needs_a_firing_an_object_and_a_type_with_no_owner)
{
    world = world_open("engine");
    define(world, STEP("a"), ",'owner':'me'");
    assert_contains(
        world_refused(world, SC_SUBJECT_WORKFLOW_TRIGGER, json("{'type':'t'}"), "invalid"),
        SC_HEADER_FIRING_ID);
    assert_contains(text_at(fire("{'type':'t','request':[]}"), "/message"),
                    "request: must be an object");
    assert_contains(text_at(fire("{'type':'t'}"), "/message"), "has the owner");
    world_close(world);
}
