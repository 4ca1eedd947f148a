#include "tests/engine/scenario.h"

static struct world *world;
static struct responder *worker, *undoer;

static void begin(const char *steps, const char *more)
{
    world = world_open("engine");
    worker = responder_open(world, "do.*");
    undoer = responder_open(world, "undo.*");
    define(world, steps, more);
    start(world, "r", "{'n':1}");
}

/* Takes the next compensation, which must be the only one open. */
static const struct call *expect_undo(const char *subject)
{
    const struct call *call = expect_call(undoer, subject);
    settle(world);
    ck_assert_int_eq(calls_waiting(undoer), 0);
    return call;
}

static void give_up(const struct call *call, const char *message)
{
    call_reply(
        call, "",
        ARGS(SC_HEADER_OUTCOME, "failed", SC_HEADER_MESSAGE, message, SC_HEADER_RETRY, "never"));
}

TEST(a_failure_undoes_completed_steps_in_reverse_and_then_the_run)
{
    begin(UNDONE_WITH("a", ",'input':'$/request/n'") "," UNDONE("warned") "," STEP_WITH(
              "c", ",'compensation':{'subject':'undo.c','if_warned':true}") "," UNDONE("d"),
          TERMINAL);
    const struct call *a = next_call(worker);
    call_complete(a, "\"held\"");
    call_answer(next_call(worker), "completed_with_warnings", "w");
    call_answer(next_call(worker), "completed_with_warnings", "w");
    call_answer(next_call(worker), "failed", "it broke");

    call_complete(expect_undo("undo.c"), "");
    assert_json(world_run(world, "r"), "/status", "'compensating'");
    const char *common =
        "'request':{'n':1},'failure':{'reason':'step_failed','step':'d','message':'it broke'}";
    const struct call *undo_a = expect_undo("undo.a");
    assert_json(
        undo_a->body, "",
        textf("{%s,'step':'a','step_id':'%s','input':1,'result':'held'}", common, a->step_id));
    ck_assert_str_ne(undo_a->step_id, a->step_id);
    call_complete(undo_a, "");
    const struct call *terminal = expect_undo("undo.all");
    assert_json(terminal->body, "", textf("{%s}", common));
    call_complete(terminal, "");

    const char *run = expect_end(world, "r", "compensated", "step_failed");
    assert_json(run, "/left_in_place", "['warned']");
    assert_json(run, "/compensations/1/name", "'a'");
    assert_json(run, "/compensations/2/name", "'terminal_compensation'");
    world_close(world);
}

static const struct {
    const char *outcome; /* NULL: silence */
    bool undone;
} doubtful[] = {
    {NULL, true}, {"accepted", true}, {"unheard_of", true}, {"failed", false}, {"busy", false}};

TEST_ROUNDS(a_step_is_undone_only_if_it_may_have_taken_effect, G_N_ELEMENTS(doubtful))
{
    bool must_be_heard = !doubtful[_i].undone;
    begin(must_be_heard ? UNDONE("a") : UNDONE_WITH("a", ",'deadline':'300ms'"), TERMINAL);
    const struct call *a = next_call(worker);
    responder_leave(worker);
    if (doubtful[_i].outcome)
        call_answer(a, doubtful[_i].outcome, NULL);
    if (must_be_heard)
        world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"));
    const struct call *first = expect_undo(doubtful[_i].undone ? "undo.a" : "undo.all");
    ck_assert_pstr_eq(json_at(first->body, "/result"), doubtful[_i].undone ? "null" : NULL);
    world_close(world);
}

TEST(a_step_that_was_never_sent_is_not_undone)
{
    begin(UNDONE_WITH("a", ",'input':'$/request/missing'"), TERMINAL);
    call_complete(expect_undo("undo.all"), "");
    expect_end(world, "r", "compensated", "input_missing");
    world_close(world);
}

TEST(a_compensation_is_retried_by_default)
{
    begin(STEP("a"), ",'terminal_compensation':{'subject':'undo.all','retry':{'backoff':'1ms'}}");
    call_answer(next_call(worker), "failed", NULL);
    for (int attempt = 1; attempt < 5; attempt++)
        call_answer(next_call(undoer), "failed", NULL);
    const struct call *fifth = next_call(undoer);
    ck_assert_int_eq(fifth->attempt, 5);
    call_complete(fifth, "");
    expect_end(world, "r", "compensated", "step_failed");
    world_close(world);
}

TEST(one_that_gives_up_stops_no_other_and_a_retry_repeats_it_alone)
{
    begin(UNDONE("a") "," UNDONE("b") "," STEP("c"), TERMINAL);
    call_complete(next_call(worker), "");
    call_complete(next_call(worker), "");
    call_answer(next_call(worker), "failed", "no stock");
    const struct call *undo_b = expect_undo("undo.b");
    give_up(undo_b, "bank is closed");
    call_complete(expect_undo("undo.a"), "");
    call_complete(expect_undo("undo.all"), "");
    assert_json(expect_end(world, "r", "compensation_failed", "step_failed"), "/error",
                "'no stock; then the compensation of b gave up: bank is closed'");
    world_refused(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"), "conflict");

    restart_engine(world);
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"));
    const struct call *again = expect_undo("undo.b");
    ck_assert_str_eq(again->step_id, undo_b->step_id);
    ck_assert_int_eq(again->attempt, 2);
    call_complete(again, "");
    assert_json(expect_end(world, "r", "compensated", "step_failed"), "/error", "'no stock'");
    ck_assert_int_eq(calls_waiting(undoer), 0);
    world_close(world);
}

TEST(a_stopped_run_keeps_its_work_and_resumes_with_a_fresh_budget)
{
    begin(UNDONE("a") "," STEP_WITH("b", ",'retry':{'attempts':2,'backoff':'1ms'}"), STOP TERMINAL);
    call_complete(next_call(worker), "");
    for (int attempt = 1; attempt <= 3; attempt++) {
        const struct call *b = expect_call(worker, "do.b");
        ck_assert_int_eq(b->attempt, attempt);
        call_answer(b, "failed", NULL);
        if (attempt != 2)
            continue;
        assert_json(expect_end(world, "r", "failed", "step_failed"), "/left_in_place", "[]");
        assert_json(world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r")), "/status",
                    "'in_progress'");
        assert_json(world_run(world, "r"), "/failure_reason", "null");
    }
    call_complete(next_call(worker), "");
    assert_json(expect_end(world, "r", "completed", NULL), "/error", "null");
    ck_assert_int_eq(calls_waiting(undoer), 0);
    world_refused(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"), "conflict");
    world_refused(world, SC_SUBJECT_INSTANCES_RETRY, about_run("other"), "not_found");
    world_close(world);
}

TEST(a_cancel_undoes_an_open_run_whatever_its_policy)
{
    begin(UNDONE("a") "," UNDONE("b"), STOP);
    call_complete(next_call(worker), "");
    const struct call *b = next_call(worker);
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"));
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"));
    assert_json(world_ok(world, SC_SUBJECT_HEARTBEAT, about_step(b)), "/wanted", "false");

    const struct call *undo_b = expect_undo("undo.b");
    assert_json(undo_b->body, "/failure/reason", "'cancelled'");
    call_complete(undo_b, "");
    call_complete(expect_undo("undo.a"), "");
    assert_json(expect_end(world, "r", "cancelled", "cancelled"), "/failed_step", "'b'");
    world_refused(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"), "conflict");
    world_close(world);
}

TEST(a_failed_run_that_is_cancelled_keeps_its_reason_and_undoes_a_late_success)
{
    begin(UNDONE("a"), STOP);
    const struct call *a = next_call(worker);
    call_answer(a, "failed", NULL);
    expect_end(world, "r", "failed", "step_failed");
    call_complete(a, "1");
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"));
    call_complete(expect_undo("undo.a"), "");
    expect_end(world, "r", "cancelled", "step_failed");
    world_close(world);
}

TEST_ROUNDS(a_step_that_says_it_may_have_acted_is_undone_even_after_a_kill, 2)
{
    world = world_open("engine");
    worker = responder_open(world, "do.a");
    undoer = responder_open(world, "undo.a");
    define(world, UNDONE_WITH("a", ",'retry':{'attempts':2,'backoff':'0s'}"), STOP);
    start(world, "r", "{}");
    call_reply(
        next_call(worker), "",
        ARGS(SC_HEADER_OUTCOME, _i ? "busy" : "failed", SC_HEADER_EFFECT, SC_EFFECT_POSSIBLE));
    call_reply(next_call(worker), "",
               ARGS(SC_HEADER_OUTCOME, "failed", SC_HEADER_RETRY, SC_RETRY_NEVER));
    expect_end(world, "r", "failed", "step_failed");
    restart_engine(world);
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"));
    call_complete(next_call(undoer), "");
    expect_end(world, "r", "cancelled", "step_failed");
    world_close(world);
}
