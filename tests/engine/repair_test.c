/* What whoever is on call reads and does: history, why, and resolving by hand. */
#include "tests/engine/scenario.h"

#define UNDONE_ONCE(name)                                                                          \
    STEP_WITH(name, ",'compensation':{'subject':'undo." name "','retry':{'attempts':1}}")

static struct world *world;
static struct responder *worker;

static const struct call *begin(const char *steps, const char *more)
{
    world = world_open("engine");
    worker = responder_open(world, "*.*");
    define(world, steps, more);
    start(world, "r", "[1,2]");
    return next_call(worker);
}

static const char *resolution(const char *step, const char *more)
{
    return json("{'instance_id':'r','step':'%s','note':'by phone'%s}", step, more);
}

static const char *resolve(const char *step, const char *more)
{
    return text_at(world_ok(world, SC_SUBJECT_INSTANCES_RESOLVE, resolution(step, more)),
                   "/status");
}

static void await_why(const char *waiting_for, const char *words)
{
    const char *why;
    WAIT_UNTIL(json_is(why = world_ok(world, SC_SUBJECT_INSTANCES_WHY, about_run("r")),
                       "/waiting_for", waiting_for));
    assert_contains(text_at(why, "/why"), words);
}

/* EVENT or EVENT:STEP for each entry, read a few to a page. */
static const char *history(void)
{
    GString *all = g_string_new("");
    const char *cursor = "null";
    do {
        const char *page = world_ok(world, SC_SUBJECT_INSTANCES_HISTORY,
                                    json("{'instance_id':'r','limit':4,'cursor':%s}", cursor));
        for (int i = 0; i < count_at(page, "/history"); i++) {
            const char *entry = json_at(page, textf("/history/%d", i));
            g_string_append_printf(all, "%s%s", all->len ? " " : "", text_at(entry, "/event"));
            if (!json_is(entry, "/step", "null"))
                g_string_append_printf(all, ":%s", text_at(entry, "/step"));
        }
        cursor = json_at(page, "/cursor");
    } while (strcmp(cursor, "null") != 0);
    return keep(g_string_free(all, false));
}

TEST(a_resolved_open_step_is_no_longer_wanted_and_its_result_goes_on)
{
    const struct call *a = begin(STEP("a") "," STEP("b"), "");
    resolve("a", ",'result':0.10");
    assert_json(next_call(worker)->body, "/results", "{'a':0.10}");
    assert_json(world_ok(world, SC_SUBJECT_HEARTBEAT, about_step(a)), "/wanted", "false");
    restart_engine(world);
    const char *run = world_run(world, "r");
    assert_json(run, "/history/0/event", "'resolved'");
    assert_json(run, "/history/0/message", "'by phone'");
    world_close(world);
}

TEST(resolving_the_failed_step_reopens_the_run_without_its_reason)
{
    call_answer(begin(STEP("a"), STOP), "failed", "no");
    expect_end(world, "r", "failed", "step_failed");
    resolve("a", ",'result':4");
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "4");
    world_close(world);
}

TEST(resolving_one_failed_item_sends_the_unfinished_ones_again)
{
    call_answer(begin(STEP_WITH("a", ",'for_each':'$/request'"), STOP), "failed", "no");
    const struct call *second = next_call(worker);
    expect_end(world, "r", "failed", "step_failed");
    resolve("a", ",'index':0,'result':'x'");
    ck_assert_str_eq(next_call(worker)->step_id, second->step_id);
    call_complete(second, "2");
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "['x',2]");
    world_close(world);
}

TEST(a_run_is_compensated_once_every_undo_that_gave_up_is_resolved)
{
    call_complete(begin(UNDONE_ONCE("a") "," UNDONE_ONCE("b") "," STEP("c"), ""), "");
    call_complete(next_call(worker), "");
    for (int i = 0; i < 3; i++)
        call_answer(next_call(worker), "failed", "no");
    expect_end(world, "r", "compensation_failed", "step_failed");
    await_why("null", "engine-ctl resolve");
    ck_assert_str_eq(resolve("a", ""), "compensation_failed");
    ck_assert_str_eq(resolve("b", ""), "compensated");
    ck_assert_int_eq(calls_waiting(worker), 0);
    world_close(world);
}

TEST(a_resolve_that_is_sent_twice_does_not_pass_over_the_steps_undo)
{
    begin(UNDONE("a") "," STEP("b"), "");
    resolve("a", "");
    call_answer(next_call(worker), "failed", "no");
    expect_call(worker, "undo.a");
    assert_contains(
        world_refused(world, SC_SUBJECT_INSTANCES_RESOLVE, resolution("a", ""), "conflict"),
        "another note");
    world_ok(world, SC_SUBJECT_INSTANCES_RESOLVE,
             json("{'instance_id':'r','step':'a','note':'refunded by phone'}"));
    expect_end(world, "r", "compensated", "step_failed");
    world_close(world);
}

TEST(only_an_open_or_failed_step_can_be_resolved_and_only_with_a_note)
{
    call_complete(begin(STEP("a") "," STEP("b") "," STEP("c"), ""), "");
    next_call(worker);
    world_refused(world, SC_SUBJECT_INSTANCES_RESOLVE, resolution("a", ""), "conflict");
    world_refused(world, SC_SUBJECT_INSTANCES_RESOLVE, resolution("c", ""), "conflict");
    world_refused(world, SC_SUBJECT_INSTANCES_RESOLVE, resolution("b", ",'index':0"), "conflict");
    world_refused(world, SC_SUBJECT_INSTANCES_RESOLVE, resolution("z", ""), "not_found");
    world_refused(world, SC_SUBJECT_INSTANCES_RESOLVE, json("{'instance_id':'r','step':'b'}"),
                  "invalid");
    world_close(world);
}

TEST(the_history_has_every_send_failure_late_answer_and_action_in_order)
{
    const struct call *a = begin(STEP_WITH("a", ",'retry':{'attempts':2,'backoff':'0s'}"), STOP);
    call_answer(a, "busy", NULL);
    call_answer(next_call(worker), "busy", NULL);
    call_answer(next_call(worker), "failed", "first");
    call_answer(next_call(worker), "failed", "second");
    expect_end(world, "r", "failed", "step_failed");
    call_complete(a, "");
    await_run(world, "r", "/history/1/event", "'late_success'");
    restart_engine(world);
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"));
    call_complete(next_call(worker), "");
    expect_end(world, "r", "completed", NULL);
    ck_assert_str_eq(history(),
                     "started sent:a busy:a sent:a attempt_failed:a sent:a failed:a ended "
                     "late_success:a retried sent:a completed:a ended");
    world_close(world);
}

TEST(an_answer_that_its_worker_repeats_is_no_late_answer_but_anothers_is)
{
    const struct call *a = begin(STEP("a"), "");
    for (const char *const *name = ARGS("east", "east", "west"); *name; name++)
        call_reply(a, "", ARGS(SC_HEADER_WORKER, *name));
    WAIT_UNTIL(strstr(history(), "late_answer"));
    settle(world);
    ck_assert_str_eq(history(), "started sent:a completed:a ended late_answer:a");
    world_close(world);
}

TEST(a_step_that_goes_round_and_round_stops_filling_the_history)
{
    const struct call *a = begin(STEP_WITH("a", ",'retry':{'attempts':999,'backoff':'0s'}"), "");
    for (int i = 0; i < 150; i++, a = next_call(worker))
        call_answer(a, "failed", "no");
    call_complete(a, "");
    expect_end(world, "r", "completed", NULL);
    ck_assert(g_str_has_suffix(history(), "sent:a unlisted:a completed:a ended"));
    world_close(world);
}

TEST(why_follows_a_command_from_its_answer_to_its_backoff_to_a_missing_worker)
{
    const struct call *a = begin(
        STEP("a") "," STEP_WITH("b", ",'retry':{'attempts':2,'backoff':'5m'}") "," STEP("c"), "");
    await_why("'answer'", "is at step a");
    call_answer(a, "accepted", NULL);
    await_why("'event'", "accepted it");
    call_complete(a, "");
    call_answer(next_call(worker), "failed", "gateway down");
    await_why("'backoff'", "failed (gateway down), and the next is in");
    responder_leave(worker);
    resolve("b", "");
    await_why("'worker'", "No worker listens on do.c");
    world_close(world);
}

TEST(why_follows_a_parent_into_its_child)
{
    world = world_open("engine");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'c','steps':[{'name':'w','wait':'ok'}]}"));
    define(world, "{'name':'k','workflow':'c','for_each':'$/request'}", "");
    start(world, "r", "[1,2]");
    await_why("'signal'", "The run \"r/k/0\" of c is at step w. It waits for the signal ok");
    world_close(world);
}

TEST(why_says_how_a_run_failed_and_what_can_be_done)
{
    call_answer(begin(STEP("a"), STOP), "failed", "card declined");
    await_why("null", "step a failed with step_failed (card declined)");
    await_why("null", "engine-ctl retry");
    world_close(world);
}

TEST(a_busy_worker_is_not_called_a_missing_one)
{
    call_answer(begin(STEP("a"), ""), "busy", NULL);
    WAIT_UNTIL(json_is(world_run(world, "r"), "/steps/0/waiting_for", "'busy_worker'") ||
               (call_answer(next_call(worker), "busy", NULL), false));
    world_close(world);
}

TEST(a_success_that_comes_after_the_undoing_has_passed_its_step_is_named)
{
    call_complete(begin(UNDONE("a") "," UNDONE("b"), ""), "");
    const struct call *b = next_call(worker);
    call_answer(b, "failed", "no");
    const struct call *undo = expect_call(worker, "undo.a");
    call_complete(b, "");
    call_complete(undo, "");
    assert_json(expect_end(world, "r", "compensated", "step_failed"), "/left_in_place", "['b']");
    await_why("null", "Step b had warned or succeeded late");
    world_close(world);
}

TEST(a_failure_is_taken_whatever_its_message_holds)
{
    const struct call *a = begin(STEP("a"), "");
    world_ok(world, SC_SUBJECT_STEP_COMPLETED,
             event_for(a, "failed", ",'attempt':1,'message':'a\\u0000b'"));
    assert_contains(text_at(expect_end(world, "r", "failed", "step_failed"), "/error"),
                    "a\\u0000b");
    world_close(world);
}
