#include "engine/core/task.h"

#include <assert.h>

#include "engine/core/memory.h"
#include "engine/core/run.h"
#include "proto/bounds.h"
#include "proto/times.h"

static const char *const state_words[] = {
    [TASK_PENDING] = "pending",
    [TASK_READY] = "ready",
    [TASK_SENT] = "sent",
    [TASK_TURNED_AWAY] = "turned_away",
    [TASK_ACCEPTED] = "accepted",
    [TASK_BACKOFF] = "backoff",
    [TASK_GATHERING] = "gathering",
    [TASK_SLEEPING] = "sleeping",
    [TASK_AWAITING_SIGNAL] = "awaiting_signal",
    [TASK_AWAITING_CHILD] = "awaiting_child",
    [TASK_COMPLETED] = "completed",
    [TASK_WARNED] = "warned",
    [TASK_SKIPPED] = "skipped",
    [TASK_FAILED] = "failed",
};
const struct sc_vocabulary task_states = SC_VOCABULARY(state_words);

static const int64_t default_silence_ns = 30 * SC_SECOND;
static const int64_t first_rebuff_ns = 25 * SC_MILLISECOND, longest_rebuff_ns = SC_SECOND / 2;

/* Until then a task that was sent once, in the turn that opened it, has no row: recovery derives it
 * from the steps before it, and starts its deadline afresh. */
static const int64_t rowless_ns = SC_SECOND;

/* A send this near the deadline could not be turned away in time, which would hide the reason. */
static const int64_t last_call_ns = 100 * SC_MILLISECOND;

enum { NOTES_MAX = 200 };
#define NO_REBUFF SC_EVENT_STARTED /* which is 0 */

static int64_t clock_of(const struct task *task, const struct decision *decision)
{
    return pace_clock(task->run->pace, decision->now);
}

/* Takes `message`. NULL once the task has had its share of the history. */
static struct note *note_within_share(struct task *task, enum sc_event event, char *message,
                                      struct decision *decision)
{
    if (task->notes < NOTES_MAX) {
        task->notes++;
        return decide_note(decision, task->run->id, task->key, event, message);
    }
    g_free(message);
    if (task->notes == NOTES_MAX)
        decide_note(decision, task->run->id, task->key, SC_EVENT_UNLISTED,
                    g_strdup("further sends and answers of this step are not listed"));
    task->notes = NOTES_MAX + 1;
    return NULL;
}

static void sign(struct note *note, const char *worker)
{
    if (note)
        note->worker = g_strdup(worker);
}

static void task_note(struct task *task, enum sc_event event, char *message,
                      struct decision *decision)
{
    sign(note_within_share(task, event, message, decision), task->worker);
}

void task_note_late(struct task *task, const struct answer *answer, struct decision *decision)
{
    sign(note_within_share(task, SC_EVENT_LATE_ANSWER, answer_describe(answer), decision),
         answer->worker);
}

/* The sends that are turned away in a row go unnoted. This notes the one that was not. */
static void end_rebuffs(struct task *task, struct decision *decision)
{
    if (task->rebuff == NO_REBUFF || task->state != TASK_SENT)
        return;
    task->rebuff = NO_REBUFF;
    char *message = g_strdup_printf("attempt %d, after being turned away %d time%s", task->attempts,
                                    task->rebuffs, task->rebuffs == 1 ? "" : "s");
    struct note *note = note_within_share(task, SC_EVENT_SENT, message, decision);
    if (note)
        note->at_ns = task->sent_at_ns;
}

void task_enter(struct task *task, enum task_state state, struct decision *decision)
{
    task->state = state;
    decide_moved(decision, task);
    bool is_ordinary = (state == TASK_READY || state == TASK_SENT) && !task->key.undo;
    if (task->has_row || !is_ordinary)
        decide_save_task(decision, task);
}

static void set_message(struct task *task, char *message)
{
    g_free(task->message);
    task->message = message;
}

enum sc_step_status task_status(const struct task *task)
{
    static const enum sc_step_status ends[] = {
        [TASK_COMPLETED] = SC_STEP_COMPLETED,
        [TASK_WARNED] = SC_STEP_COMPLETED_WITH_WARNINGS,
        [TASK_SKIPPED] = SC_STEP_SKIPPED,
        [TASK_FAILED] = SC_STEP_FAILED,
    };
    if (task_has_ended(task))
        return ends[task->state];
    return task_is_open(task) ? SC_STEP_IN_PROGRESS : SC_STEP_PENDING;
}

static void end(struct task *task, enum task_state state, char *message, struct decision *decision)
{
    assert(!task_has_ended(task));
    end_rebuffs(task, decision);
    set_message(task, message);
    task->ended_at_ns = decision_stamp(decision);
    task_enter(task, state, decision);
    decide_ending(decision, task, 1);
}

void task_succeed(struct task *task, struct sc_span result, char *message,
                  struct decision *decision)
{
    task->result = result;
    end(task, message ? TASK_WARNED : TASK_COMPLETED, message, decision);
}

void task_fail(struct task *task, enum sc_reason reason, char *message, struct decision *decision)
{
    assert(reason != SC_REASON_NONE && message);
    task->reason = reason;
    char *words = g_strdup_printf("%s: %s", sc_word(&sc_reasons, (int)reason), message);
    sign(decide_note(decision, task->run->id, task->key, SC_EVENT_FAILED, words), task->worker);
    end(task, TASK_FAILED, message, decision);
}

void task_skip(struct task *task, struct decision *decision)
{
    task->result = span_copy(SC_JSON_NULL_TEXT);
    end(task, TASK_SKIPPED, NULL, decision);
}

static void start_deadline(struct task *task, const struct decision *decision)
{
    if (task->deadline_at_ns == NEVER && task->policy->deadline_ns > 0)
        task->deadline_at_ns = clock_of(task, decision) + task->policy->deadline_ns;
}

void task_open(struct task *task, enum task_state state, struct decision *decision)
{
    assert(task->state == TASK_PENDING);
    task->opened_at_ns = task->alive_at_ns = clock_of(task, decision);
    task->wake_at_ns = NEVER;
    task_enter(task, state, decision);
    if (state == TASK_READY)
        return;
    task->attempts++;
    if (task->started_at_ns == 0)
        task->started_at_ns = decision_stamp(decision);
    /* The deadline of a for_each step is each item's. */
    if (state != TASK_GATHERING)
        start_deadline(task, decision);
    if (state == TASK_SLEEPING)
        task->wake_at_ns = decision->now.wall_ns + task_step(task)->sleep_ns;
}

void task_forgive(struct task *task, struct decision *decision)
{
    assert(task->state == TASK_FAILED);
    decide_ending(decision, task, -1);
    task->failures_forgiven = task->failures;
    task->deadline_at_ns = NEVER;
    task->ended_at_ns = 0;
    task->reason = SC_REASON_NONE;
    task->succeeded_late = false;
    task->silences = task->rebuffs = task->notes = 0;
    task->rebuff = NO_REBUFF;
    set_message(task, NULL);
    task_enter(task, TASK_PENDING, decision);
}

/* ---- Time ---- */

static int64_t doubled(int64_t first_ns, int times, int64_t longest_ns)
{
    for (; times > 0 && first_ns > 0 && first_ns < longest_ns; times--)
        first_ns *= 2;
    return MIN(first_ns, longest_ns);
}

/* Up to a quarter less, so that tasks that failed together do not return together. It comes from
 * the task's id, which is random, so that the core needs no source of chance. */
static int64_t jittered(const struct task *task, int64_t pause_ns)
{
    uint32_t seed =
        g_str_hash(task_id_text(task).text) + (uint32_t)(task->failures + task->rebuffs);
    return pause_ns - pause_ns / 1024 * ((seed * 2654435761U) >> 24);
}

int64_t task_silence_allowed(const struct task *task)
{
    if (task->policy->heartbeat_ns > 0)
        return task->policy->heartbeat_ns;
    return doubled(default_silence_ns, task->silences, SC_DAY);
}

static void await_sign_of_life(struct task *task, const struct decision *decision)
{
    bool may_be_silent = task->state == TASK_ACCEPTED && task->policy->heartbeat_ns == 0;
    task->wake_at_ns =
        may_be_silent ? NEVER : clock_of(task, decision) + task_silence_allowed(task);
}

/* The run's deadline is kept by its open step: items end with their step, and undoing has none. */
int64_t task_deadline(const struct task *task)
{
    bool is_step = !task->key.undo && task->key.item == NO_ITEM;
    return MIN(task->deadline_at_ns, is_step ? task->run->deadline_at_ns : NEVER);
}

static int64_t resend_due(const struct task *task)
{
    return task_awaits_worker(task) && task->state != TASK_READY ? task->wake_at_ns : NEVER;
}

int64_t task_due(const struct task *task)
{
    if (!task_is_open(task))
        return NEVER;
    int64_t due_ns = MIN(task_deadline(task), resend_due(task));
    return task->has_row ? due_ns : MIN(due_ns, task->opened_at_ns + rowless_ns);
}

int64_t task_wall_due(const struct task *task)
{
    return task->state == TASK_SLEEPING ? task->wake_at_ns : NEVER;
}

static bool has_lost_heart(const struct task *task, int64_t now_ns)
{
    bool owes_an_answer = task_awaits_worker(task) && task->attempts > task->failures &&
                          task->state != TASK_TURNED_AWAY;
    return task->policy->heartbeat_ns > 0 && owes_an_answer &&
           now_ns - task->alive_at_ns > task->policy->heartbeat_ns;
}

/* Says what the task was still waiting for. */
static enum sc_reason explain_lateness(const struct task *task, int64_t now_ns, GString *message)
{
    const char *subject = task->policy->subject;
    if (task->found_no_worker) {
        g_string_append_printf(message, "with no worker listening on %s", subject);
        return SC_REASON_NO_WORKER;
    }
    if (has_lost_heart(task, now_ns)) {
        g_string_append_printf(message, "with no sign of life from the worker on %s for over %s",
                               subject, sc_duration_text(task->policy->heartbeat_ns).text);
        return SC_REASON_NO_HEARTBEAT;
    }
    if (task->state == TASK_TURNED_AWAY)
        g_string_append_printf(message, "with the workers on %s still busy", subject);
    else if (task_awaits_worker(task))
        g_string_append_printf(message, "before a worker on %s completed the step", subject);
    else if (task->state == TASK_AWAITING_SIGNAL)
        g_string_append_printf(message, "before the signal %s came", task_step(task)->target);
    else
        g_string_append_printf(message, "before the %s",
                               task->state == TASK_SLEEPING    ? "sleep was over"
                               : task->state == TASK_GATHERING ? "items had ended"
                                                               : "child run had ended");
    return SC_REASON_DEADLINE_EXCEEDED;
}

static void miss_deadline(struct task *task, struct decision *decision)
{
    bool is_own = task_deadline(task) == task->deadline_at_ns;
    if (is_own && task->state == TASK_AWAITING_SIGNAL && task_step(task)->otherwise.text) {
        task_note(task, SC_EVENT_TIMED_OUT,
                  g_strdup("no signal came, so `otherwise` is the result"), decision);
        task_succeed(task, span_copy(task_step(task)->otherwise), NULL, decision);
        return;
    }
    int64_t budget_ns = is_own ? task->policy->deadline_ns : task->run->definition->deadline_ns;
    GString *message = g_string_new("");
    g_string_printf(message, "the %sdeadline of %s passed ", is_own ? "" : "run's ",
                    sc_duration_text(budget_ns).text);
    enum sc_reason reason = explain_lateness(task, clock_of(task, decision), message);
    if (task->message)
        g_string_append_printf(message, "; attempt %d had failed: %s", task->failures,
                               task->message);
    task_fail(task, reason, g_string_free(message, false), decision);
}

void task_on_timer(struct task *task, struct decision *decision)
{
    int64_t now_ns = clock_of(task, decision);
    if (decision->now.wall_ns >= task_wall_due(task)) {
        task_succeed(task, span_copy(SC_JSON_NULL_TEXT), NULL, decision);
    } else if (now_ns >= task_deadline(task)) {
        miss_deadline(task, decision);
    } else if (now_ns >= resend_due(task)) {
        end_rebuffs(task, decision);
        if (task->state == TASK_SENT || task->state == TASK_ACCEPTED)
            task_note(task, SC_EVENT_SILENT, NULL, decision);
        task->silences += task->state == TASK_SENT;
        task_enter(task, TASK_READY, decision);
    } else {
        decide_moved(decision, task);
        decide_save_task(decision, task);
    }
}

/* ---- Messages ---- */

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
        task->alive_at_ns = clock_of(task, decision);
    start_deadline(task, decision);
    task->attempts = task->failures + 1;
    task->doubts++;
    task->found_no_worker = false;
    task_enter(task, TASK_SENT, decision);
    await_sign_of_life(task, decision);
}

void task_on_heartbeat(struct task *task, struct decision *decision)
{
    end_rebuffs(task, decision);
    task->alive_at_ns = clock_of(task, decision);
    if (task->state == TASK_SENT || task->state == TASK_ACCEPTED)
        await_sign_of_life(task, decision);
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
    set_message(task, message);
    int64_t pause_ns = doubled(policy->backoff_ns, spent - 1, policy->max_backoff_ns);
    task->wake_at_ns = clock_of(task, decision) + jittered(task, pause_ns);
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
    int64_t pause_ns = doubled(first_rebuff_ns, task->rebuffs++, longest_rebuff_ns);
    task->wake_at_ns = clock_of(task, decision) + jittered(task, pause_ns);
    if (task->wake_at_ns > task_deadline(task) - last_call_ns)
        task->wake_at_ns = NEVER;
    task_enter(task, TASK_TURNED_AWAY, decision);
}

static void take_acceptance(struct task *task, struct decision *decision)
{
    task->doubts = MAX(task->doubts, 1);
    /* After a recovery the acceptance can be of a send that left no row. */
    start_deadline(task, decision);
    task_note(task, SC_EVENT_ACCEPTED, NULL, decision);
    task_enter(task, TASK_ACCEPTED, decision);
    await_sign_of_life(task, decision);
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
        task->alive_at_ns = clock_of(task, decision);
        task->found_no_worker = false;
    }
    if (answer->kind != ANSWER_NO_RESPONDER && answer->kind != ANSWER_BUSY) {
        end_rebuffs(task, decision);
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
