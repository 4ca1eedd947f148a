/* A command's sends, and what its workers say. */
#include <assert.h>

#include "engine/core/memory.h"
#include "engine/core/task_parts.h"
#include "proto/bounds.h"

void task_on_sent(struct task *task, struct decision *decision)
{
    assert(task->state == TASK_READY);
    g_clear_pointer(&task->worker, g_free);
    task->sent_at_ns = decision_stamp(decision);
    if (task->started_at_ns == 0)
        task->started_at_ns = task->sent_at_ns;
    else if (task->rebuff == NO_REBUFF)
        task_note(task, SC_EVENT_SENT, g_strdup_printf("attempt %d", task->failures + 1), decision);
    if (task->doubts > 0)
        decide_save_task(decision, task);
    if (task->deadline_at_ns == NEVER || task->attempts == task->failures)
        task->alive_at_ns = task_clock(task, decision);
    task_start_deadline(task, decision);
    task->attempts = task->failures + 1;
    task->doubts++;
    task->found_no_worker = false;
    task_enter(task, TASK_SENT, decision);
    task_await_sign_of_life(task, decision);
}

void task_on_heartbeat(struct task *task, struct decision *decision)
{
    task_end_rebuffs(task, decision);
    task->alive_at_ns = task_clock(task, decision);
    if (task->state == TASK_SENT || task->state == TASK_ACCEPTED)
        task_await_sign_of_life(task, decision);
    decide_moved(decision, task);
}

void task_on_outage(struct task *task, struct decision *decision)
{
    task_on_heartbeat(task, decision);
    /* Not saved: recovery reads both states as this one. */
    if (task->state == TASK_SENT || task->state == TASK_TURNED_AWAY)
        task->state = TASK_READY;
}

void task_record(struct task *task, struct decision *decision)
{
    decide_moved(decision, task);
    if (!task->has_row)
        decide_save_task(decision, task);
}

/* Entries that do not fit are left out: an answer is not refused for its log. */
static void append_log(struct task *task, struct sc_span entries)
{
    if (!entries.text)
        return;
    GString *log = g_string_new(task->log);
    for (struct sc_json_walk walk = sc_json_walk(entries); sc_json_next(&walk);) {
        if (log->len + walk.value.length < SC_LOG_BYTES_MAX)
            g_string_append_printf(log, "%s%.*s", log->len > 0 ? "," : "",
                                   SC_SPAN_ARGS(walk.value));
    }
    g_free(task->log);
    task->log = g_string_free(log, false);
}

static char *words_of(const struct answer *answer, const char *fallback)
{
    const char *words = answer->message && *answer->message ? answer->message : fallback;
    return g_utf8_make_valid(words, (gssize)strnlen(words, SC_MESSAGE_BYTES_MAX));
}

char *answer_describe(const struct answer *answer)
{
    static const char *const kinds[] = {
        [ANSWER_COMPLETED] = "completed", [ANSWER_WARNED] = "completed_with_warnings",
        [ANSWER_FAILED] = "failed",       [ANSWER_ACCEPTED] = "accepted",
        [ANSWER_BUSY] = "busy",           [ANSWER_NO_RESPONDER] = "no responder",
        [ANSWER_UNUSABLE] = "unusable",
    };
    g_autofree char *words = words_of(answer, "");
    return g_strconcat(kinds[answer->kind], *words ? ": " : "", words, NULL);
}

static void take_failure(struct task *task, const struct answer *answer, struct decision *decision)
{
    const struct policy *policy = task->policy;
    char *message = words_of(answer, "the worker answered failed, with no message");
    int spent = ++task->failures - task->failures_forgiven;
    task->doubts = task->silences = task->rebuffs = 0;
    if (answer->never_retry || spent >= policy->attempts) {
        task_fail(task, SC_REASON_STEP_FAILED, message, decision);
        return;
    }
    task_note(task, SC_EVENT_ATTEMPT_FAILED,
              g_strdup_printf("attempt %d: %s", task->failures, message), decision);
    task_set_message(task, message);
    task_time_backoff(task, spent, decision);
    task_enter(task, TASK_BACKOFF, decision);
}

static void take_rebuff(struct task *task, bool no_worker, struct decision *decision)
{
    /* An accepted command stays in doubt, whatever became of its other deliveries. */
    task->doubts = MAX(task->doubts - 1, task->state == TASK_ACCEPTED);
    decide_save_task(decision, task);
    if (task->state != TASK_SENT)
        return;
    task->found_no_worker = no_worker;
    enum sc_event rebuff = no_worker ? SC_EVENT_NO_RESPONDER : SC_EVENT_BUSY;
    if (task->rebuff != rebuff)
        task_note(task, rebuff, NULL, decision);
    task->rebuff = rebuff;
    task_time_resend(task, decision);
    task_enter(task, TASK_TURNED_AWAY, decision);
}

static void take_acceptance(struct task *task, struct decision *decision)
{
    task->doubts = MAX(task->doubts, 1);
    /* After a recovery the acceptance can be of a send that left no row. */
    task_start_deadline(task, decision);
    task_note(task, SC_EVENT_ACCEPTED, NULL, decision);
    task_enter(task, TASK_ACCEPTED, decision);
    task_await_sign_of_life(task, decision);
}

static void take_answer(struct task *task, const struct answer *answer, struct decision *decision)
{
    struct sc_span result = answer->result.text ? answer->result : SC_JSON_NULL_TEXT;
    switch (answer->kind) {
    case ANSWER_COMPLETED:
        task_succeed(task, span_copy(result), NULL, decision);
        break;
    case ANSWER_WARNED:
        task_succeed(task, span_copy(result), words_of(answer, "the worker gave no message"),
                     decision);
        break;
    case ANSWER_FAILED:
        take_failure(task, answer, decision);
        break;
    case ANSWER_ACCEPTED:
        take_acceptance(task, decision);
        break;
    case ANSWER_BUSY:
    case ANSWER_NO_RESPONDER:
        take_rebuff(task, answer->kind == ANSWER_NO_RESPONDER, decision);
        break;
    case ANSWER_UNUSABLE:
        task->tainted = true;
        task_fail(task, answer->reason, words_of(answer, ""), decision);
        break;
    }
}

bool task_counts_answer(const struct task *task, const struct answer *answer)
{
    bool is_current = task->attempts > task->failures &&
                      (answer->attempt == 0 || answer->attempt == task->attempts);
    return task_awaits_worker(task) && (answer_is_success(answer) || is_current);
}

bool task_on_answer(struct task *task, const struct answer *answer, struct decision *decision)
{
    if (!task_counts_answer(task, answer))
        return false;
    if (answer->kind != ANSWER_NO_RESPONDER) {
        task->alive_at_ns = task_clock(task, decision);
        task->found_no_worker = false;
    }
    if (answer->kind != ANSWER_NO_RESPONDER && answer->kind != ANSWER_BUSY) {
        task_end_rebuffs(task, decision);
        task->rebuff = NO_REBUFF;
    }
    g_free(task->worker);
    task->worker = g_strdup(answer->worker);
    if (answer->may_have_acted) {
        task->tainted = true;
        decide_save_task(decision, task);
    }
    append_log(task, answer->log);
    take_answer(task, answer, decision);
    return true;
}
