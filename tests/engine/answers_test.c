#include "tests/engine/scenario.h"

static struct world *world;
static struct responder *worker;

/* Starts the run r of those steps, and returns its first command. */
static const struct call *begin(const char *steps, const char *more)
{
    world = world_open("engine");
    worker = responder_open(world, "do.*");
    define(world, steps, more);
    start(world, "r", "{}");
    return next_call(worker);
}

TEST(a_warning_lets_the_run_go_on_and_marks_its_end)
{
    const char *reply = natsMsg_GetReply(begin(STEP("a") "," STEP("b"), "")->message);
    natsMsg *warning = sc_message_new(reply, NULL, SC_LITERAL(""),
                                      ARGS(SC_HEADER_OUTCOME, "completed_with_warnings"));
    /* As another client might send it: ours would mend the text. */
    ck_assert_int_eq(natsMsgHeader_Set(warning, SC_HEADER_MESSAGE, "2 rows \xff skipped"), NATS_OK);
    ck_assert_int_eq(natsConnection_PublishMsg(world->nats, warning), NATS_OK);
    natsMsg_Destroy(warning);
    call_complete(expect_call(worker, "do.b"), "");
    const char *run = expect_end(world, "r", "completed_with_warnings", NULL);
    assert_json(run, "/steps/0/status", "'completed_with_warnings'");
    assert_json(run, "/steps/0/warning", "'2 rows \\ufffd skipped'");
    world_close(world);
}

TEST(retries_keep_the_step_id_and_busy_spends_no_attempt)
{
    const struct call *first = begin(STEP_WITH("a", ",'retry':{'attempts':2,'backoff':'1ms'}"), "");
    call_answer(first, "busy", NULL);
    const struct call *again = next_call(worker);
    ck_assert_int_eq(again->attempt, 1);
    call_answer(again, "failed", "first");
    const struct call *second = next_call(worker);
    ck_assert_int_eq(second->attempt, 2);
    ck_assert_str_eq(second->step_id, first->step_id);
    call_reply(second, "not JSON", ARGS(SC_HEADER_SERVICE_ERROR, "second"));

    const char *run = expect_end(world, "r", "failed", "step_failed");
    assert_json(run, "/error", "'second'");
    assert_json(run, "/steps/0/attempts", "2");
    assert_json(run, "/history/0/message", "'attempt 1: first'");
    assert_contains(world_server_log(world), "run \"r\" of t ended failed: step_failed at step a");
    world_close(world);
}

TEST(a_failure_marked_never_is_not_retried)
{
    call_reply(begin(STEP_WITH("a", ",'retry':{'attempts':5}"), ""), "",
               ARGS(SC_HEADER_OUTCOME, "failed", SC_HEADER_RETRY, "never"));
    assert_json(expect_end(world, "r", "failed", "step_failed"), "/steps/0/attempts", "1");
    world_close(world);
}

static const char *const odd_failures[][5] = {
    {SC_HEADER_MESSAGE, "", SC_HEADER_OUTCOME, "failed"},
    {"Other", "", SC_HEADER_SERVICE_ERROR, "it broke"},
    {SC_HEADER_SERVICE_ERROR, ""},
    {"x-workflow-outcome", " failed "},
};

TEST_ROUNDS(no_empty_or_oddly_spelled_header_turns_a_failure_into_a_success,
            G_N_ELEMENTS(odd_failures))
{
    call_reply(begin(STEP("a"), ""), "", odd_failures[_i]);
    expect_end(world, "r", "failed", "step_failed");
    world_close(world);
}

TEST(text_that_looks_like_a_header_stays_text)
{
    static const char text[] = SC_HEADER_SERVICE_ERROR ": no";
    call_answer(begin(STEP("a") "," STEP("b"), ""), "completed_with_warnings", text);
    call_complete(next_call(worker), "\"\\n" SC_HEADER_OUTCOME ": failed\"");
    const char *run = expect_end(world, "r", "completed_with_warnings", NULL);
    ck_assert_str_eq(text_at(run, "/steps/0/warning"), text);
    world_close(world);
}

TEST_ROUNDS(an_unusable_reply_fails_the_step_at_once, 4)
{
    const char *const replies[][3] = {
        {"{\"a\":", NULL, "invalid_answer"},
        {"{}", "done", "invalid_answer"},
        {big_string(256 * 1024 + 1), NULL, "payload_too_large"},
        {textf("%s%s", keep(g_strnfill(65, '[')), keep(g_strnfill(65, ']'))), NULL,
         "payload_too_large"},
    };
    call_reply(begin(STEP_WITH("a", ",'retry':{'attempts':5}"), ""), replies[_i][0],
               ARGS(SC_HEADER_OUTCOME, replies[_i][1]));
    assert_json(expect_end(world, "r", "failed", replies[_i][2]), "/steps/0/attempts", "1");
    world_close(world);
}

static const char *const hopeless[][2] = {
    {STEP_WITH("silent", ",'deadline':'200ms'"), "deadline_exceeded"},
    {STEP_WITH("silent", ",'deadline':'300ms','heartbeat':'50ms'"), "no_heartbeat"},
    {STEP_WITH("silent", ",'input':['$/request/x']"), "input_missing"},
    {STEP_WITH("silent", ",'for_each':'$/request'"), "input_missing"},
    {STEP_WITH("absent", ",'deadline':'100ms'"), "no_worker"},
};

TEST_ROUNDS(a_step_that_cannot_end_well_ends_with_its_reason, G_N_ELEMENTS(hopeless))
{
    world = world_open("engine");
    responder_open(world, "do.silent");
    define(world, hopeless[_i][0], "");
    start(world, "r", "{}");
    const char *run = expect_end(world, "r", "failed", hopeless[_i][1]);
    ck_assert_str_eq(text_at(run, "/failed_step"), text_at(run, "/steps/0/name"));
    ck_assert_str_eq(text_at(run, "/error"), text_at(run, "/steps/0/error"));
    world_close(world);
}

TEST(silence_brings_the_same_attempt_again_and_the_first_delivery_may_still_answer)
{
    const struct call *first = begin(STEP_WITH("a", ",'heartbeat':'50ms'"), "");
    const struct call *again = next_call(worker);
    ck_assert_str_eq(again->step_id, first->step_id);
    ck_assert_int_eq(again->attempt, 1);
    call_complete(first, "1");
    call_complete(again, "2");
    settle(world);
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "1");
    world_close(world);
}

TEST(a_worker_that_comes_late_gets_its_command)
{
    world = world_open("engine");
    define(world, STEP("a"), "");
    start(world, "r", "{}");
    await_run(world, "r", "/steps/0/waiting_for", "'worker'");
    call_complete(next_call(responder_open(world, "do.a")), "");
    assert_json(expect_end(world, "r", "completed", NULL), "/steps/0/attempts", "1");
    world_close(world);
}

TEST(an_accepted_step_is_answered_by_event_and_the_check_finds_it)
{
    const struct call *a = begin(STEP("a") "," STEP("b"), "");
    call_answer(a, "accepted", NULL);
    assert_json(world_ok(world, SC_SUBJECT_GET_RESULT, about_step(a)), "",
                "{'success':true,'found':false,'wanted':true}");
    assert_json(world_ok(world, SC_SUBJECT_HEARTBEAT, about_step(a)), "/wanted", "true");
    world_ok(world, SC_SUBJECT_STEP_COMPLETED,
             event_for(a, "completed_with_warnings",
                       ",'result':0.10,'log':[{'level':'info','message':'m','context':[1.0]}]"));
    world_ok(world, SC_SUBJECT_STEP_COMPLETED, event_for(a, "completed", ",'result':2"));

    const char *found = "{'success':true,'found':true,'wanted':false,"
                        "'outcome':'completed_with_warnings','result':0.10}";
    assert_json(world_ok(world, SC_SUBJECT_GET_RESULT, about_step(a)), "", found);
    call_complete(next_call(worker), "");
    const char *run = expect_end(world, "r", "completed_with_warnings", NULL);
    assert_json(run, "/steps/0/log", "[{'level':'info','message':'m','context':[1.0]}]");
    assert_json(world_ok(world, SC_SUBJECT_GET_RESULT, about_step(a)), "", found);
    assert_json(world_ok(world, SC_SUBJECT_HEARTBEAT, about_step(a)), "/wanted", "false");
    world_close(world);
}

TEST(a_failure_by_event_names_its_attempt)
{
    const struct call *a = begin(STEP_WITH("a", ",'retry':{'attempts':3,'backoff':'1ms'}"), "");
    assert_contains(
        world_refused(world, SC_SUBJECT_STEP_COMPLETED, event_for(a, "failed", ""), "invalid"),
        "attempt");
    world_ok(world, SC_SUBJECT_STEP_COMPLETED, event_for(a, "failed", ",'attempt':1"));
    ck_assert_int_eq(next_call(worker)->attempt, 2);
    world_ok(world, SC_SUBJECT_STEP_COMPLETED, event_for(a, "failed", ",'attempt':1"));
    world_ok(world, SC_SUBJECT_STEP_COMPLETED,
             event_for(a, "failed", ",'attempt':2,'retry':'never','message':'gone'"));
    const char *run = expect_end(world, "r", "failed", "step_failed");
    assert_json(run, "/error", "'gone'");
    assert_json(run, "/steps/0/attempts", "2");
    world_close(world);
}

TEST(a_result_too_large_by_event_fails_the_step_and_tells_the_worker)
{
    const char *result = textf(",'result':%s", big_string(256 * 1024 + 1));
    const char *event = event_for(begin(STEP("a"), ""), "completed", result);
    world_refused(world, SC_SUBJECT_STEP_COMPLETED, event, "too_large");
    expect_end(world, "r", "failed", "payload_too_large");
    world_close(world);
}

TEST(a_late_success_changes_nothing_and_shows_in_the_history)
{
    const struct call *a = begin(STEP_WITH("a", ",'deadline':'50ms'"), "");
    expect_end(world, "r", "failed", "deadline_exceeded");
    call_complete(a, "1");
    world_ok(world, SC_SUBJECT_STEP_COMPLETED, event_for(a, "completed", ""));

    const char *run = expect_end(world, "r", "failed", "deadline_exceeded");
    ck_assert_int_eq(count_at(run, "/history"), 1);
    assert_json(run, "/history/0/event", "'late_success'");
    assert_json(world_ok(world, SC_SUBJECT_GET_RESULT, about_step(a)), "/found", "false");
    world_close(world);
}

TEST(an_unknown_step_id_is_not_wanted)
{
    world = world_open("engine");
    assert_json(world_ok(world, SC_SUBJECT_GET_RESULT, json("{'step_id':'nope'}")), "",
                "{'success':true,'found':false,'wanted':false}");
    world_close(world);
}
