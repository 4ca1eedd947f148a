/* The task machine's timing, on a clock that the test sets. */
#include "engine/core/run.h"
#include "tests/engine/scenario.h"

static struct definition *definition;
static struct run *run;
static struct task *task;
static struct decision decision;

/* Starts a run of that one step, and sends its command at time 0. */
static void send_first(const char *step)
{
    struct sc_error error;
    definition = definition_parse(sc_span_of(json("{'type':'t','steps':[%s]}", step)), &error);
    ck_assert_msg(definition, "%s", error.message);
    static const struct pace unpaused;
    struct run_origin origin = {
        .definition = definition, .instance_id = "r", .nonce = "nonce", .request = SC_LITERAL("1")};
    run = run_new(&origin, &error);
    run->pace = &unpaused;
    decision_init(&decision);
    decision.now.wall_ns = 1;
    run_admit(run, &decision);
    task = run->steps[0];
    task_on_sent(task, &decision);
}

/* Lets time pass until the task's state changes, and returns how long that took. */
static int64_t wait_for_change(void)
{
    int64_t began_ns = decision.now.clock_ns;
    for (enum task_state state = task->state; task->state == state;) {
        ck_assert(task_due(task) != NEVER);
        decision.now.clock_ns = task_due(task);
        run_on_timer(task, &decision);
    }
    return decision.now.clock_ns - began_ns;
}

static bool answer(enum answer_kind kind, int attempt)
{
    return run_on_answer(task, &(struct answer){.kind = kind, .attempt = attempt}, &decision);
}

TEST(the_default_silence_doubles_until_the_deadline)
{
    send_first(STEP("a"));
    for (int64_t silence_s = 30; silence_s <= 240; silence_s *= 2) {
        ck_assert_int_eq(task_silence_allowed(task), silence_s * SC_SECOND);
        ck_assert_int_eq(wait_for_change(), silence_s * SC_SECOND);
        task_on_sent(task, &decision);
        ck_assert_int_eq(task->attempts, 1);
    }
    wait_for_change();
    ck_assert_int_eq(decision.now.clock_ns, 10 * SC_MINUTE);
    ck_assert_int_eq(run->reason, SC_REASON_DEADLINE_EXCEEDED);
}

TEST(a_stated_heartbeat_does_not_double_and_each_beat_renews_it)
{
    send_first(STEP_WITH("a", ",'heartbeat':'10s'"));
    ck_assert_int_eq(wait_for_change(), 10 * SC_SECOND);
    task_on_sent(task, &decision);
    decision.now.clock_ns += 9 * SC_SECOND;
    task_on_heartbeat(task, &decision);
    ck_assert_int_eq(wait_for_change(), 10 * SC_SECOND);
}

TEST(an_accepted_command_is_not_sent_again_by_default)
{
    send_first(STEP("a"));
    answer(ANSWER_ACCEPTED, 1);
    task_on_outage(task, &decision);
    ck_assert_int_eq(wait_for_change(), 10 * SC_MINUTE);
    ck_assert_int_eq(task->state, TASK_FAILED);
}

TEST(an_accepted_command_with_a_stated_heartbeat_is)
{
    send_first(STEP_WITH("a", ",'heartbeat':'10s'"));
    answer(ANSWER_ACCEPTED, 1);
    ck_assert_int_eq(wait_for_change(), 10 * SC_SECOND);
    ck_assert_int_eq(task->state, TASK_READY);
}

TEST(a_worker_that_beats_to_the_end_exceeds_the_deadline)
{
    send_first(STEP_WITH("a", ",'heartbeat':'10s','deadline':'15s'"));
    decision.now.clock_ns = 6 * SC_SECOND;
    task_on_heartbeat(task, &decision);
    ck_assert_int_eq(wait_for_change(), 9 * SC_SECOND);
    ck_assert_int_eq(run->reason, SC_REASON_DEADLINE_EXCEEDED);
}

TEST(the_backoff_doubles_up_to_its_limit_with_jitter)
{
    send_first(STEP_WITH("a", ",'retry':{'attempts':6,'backoff':'1s','max_backoff':'5s'}"));
    const int64_t longest_s[] = {1, 2, 4, 5, 5};
    int64_t pauses_ns[5];
    for (int i = 0; i < 5; i++) {
        ck_assert(answer(ANSWER_FAILED, i + 1));
        pauses_ns[i] = wait_for_change();
        ck_assert_int_le(pauses_ns[i], longest_s[i] * SC_SECOND);
        ck_assert_int_ge(pauses_ns[i], longest_s[i] * SC_SECOND * 3 / 4);
        task_on_sent(task, &decision);
    }
    ck_assert_int_ne(pauses_ns[3], pauses_ns[4]);
    answer(ANSWER_FAILED, 6);
    ck_assert_int_eq(run->reason, SC_REASON_STEP_FAILED);
}

TEST(a_failure_counts_once_and_only_from_the_current_attempt)
{
    send_first(STEP_WITH("a", ",'retry':{'attempts':2}"));
    ck_assert(answer(ANSWER_FAILED, 1));
    ck_assert(!answer(ANSWER_FAILED, 1));
    ck_assert(!answer(ANSWER_FAILED, 2));
    wait_for_change();
    task_on_sent(task, &decision);
    ck_assert(!answer(ANSWER_FAILED, 1));
    ck_assert(answer(ANSWER_COMPLETED, 1));
    ck_assert_int_eq(run->status, SC_RUN_COMPLETED);
}

TEST(the_deadline_spans_all_attempts_and_tells_the_last_failure)
{
    send_first(STEP_WITH("a", ",'deadline':'5s','retry':{'attempts':9,'backoff':'1m'}"));
    run_on_answer(task, &(struct answer){.kind = ANSWER_FAILED, .message = "no stock"}, &decision);
    ck_assert_int_eq(wait_for_change(), 5 * SC_SECOND);
    ck_assert_int_eq(run->reason, SC_REASON_DEADLINE_EXCEEDED);
    assert_contains(run->message, "attempt 1 had failed: no stock");
}

TEST(a_command_that_nobody_took_cannot_have_acted)
{
    send_first(STEP_WITH("a", ",'deadline':'5s'"));
    for (; task_is_open(task); wait_for_change()) {
        if (task->state == TASK_READY)
            task_on_sent(task, &decision);
        answer(ANSWER_NO_RESPONDER, 1);
    }
    ck_assert_int_eq(run->reason, SC_REASON_NO_WORKER);
    ck_assert(!task_may_have_acted(task));
}

TEST(a_silent_delivery_may_have_acted_though_the_next_is_turned_away)
{
    send_first(STEP("a"));
    wait_for_change();
    task_on_sent(task, &decision);
    answer(ANSWER_BUSY, 1);
    ck_assert(task_may_have_acted(task));
}

TEST(an_ordinary_step_is_written_only_once_it_has_been_open_for_a_second)
{
    send_first(STEP("a"));
    ck_assert_int_eq(decision.unsaved_tasks->len, 0);
    decision.now.clock_ns = task_due(task);
    ck_assert_int_eq(decision.now.clock_ns, SC_SECOND);
    run_on_timer(task, &decision);
    ck_assert_int_eq(decision.unsaved_tasks->len, 1);
}

TEST(a_step_id_reads_back_and_nothing_near_it_does)
{
    struct step_id id = {"0123456789abcdef0123456789abcdef", 77, {1999, 99999, true}}, read;
    const char *text = textf("%s", step_id_text(&id).text);
    ck_assert(step_id_parse(sc_span_of(text), &read));
    ck_assert(read.run == 77 && read.key.step == 1999 && read.key.item == 99999 && read.key.undo);
    const char *const near[] = {"",
                                id.nonce,
                                textf("%s ", text),
                                textf("%sf", text),
                                textf("%s-04d-0", id.nonce),
                                textf("%s--1-0", id.nonce)};
    for (size_t i = 0; i < G_N_ELEMENTS(near); i++)
        ck_assert_msg(!step_id_parse(sc_span_of(near[i]), &read), "took %s", near[i]);
}
