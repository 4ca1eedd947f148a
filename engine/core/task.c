/* A task's states, and its part in the run's history. */
#include <assert.h>

#include "engine/core/memory.h"
#include "engine/core/task_parts.h"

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

enum { NOTES_MAX = 200 };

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

void task_note(struct task *task, enum sc_event event, char *message, struct decision *decision)
{
    sign(note_within_share(task, event, message, decision), task->worker);
}

void task_note_late(struct task *task, const struct answer *answer, struct decision *decision)
{
    sign(note_within_share(task, SC_EVENT_LATE_ANSWER, answer_describe(answer), decision),
         answer->worker);
}

/* The sends that are turned away in a row go unnoted. This notes the one that was not. */
void task_end_rebuffs(struct task *task, struct decision *decision)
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

void task_set_message(struct task *task, char *message)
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
    task_end_rebuffs(task, decision);
    task_set_message(task, message);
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

void task_start_deadline(struct task *task, const struct decision *decision)
{
    if (task->deadline_at_ns == NEVER && task->policy->deadline_ns > 0)
        task->deadline_at_ns = task_clock(task, decision) + task->policy->deadline_ns;
}

void task_open(struct task *task, enum task_state state, struct decision *decision)
{
    assert(task->state == TASK_PENDING);
    task->opened_at_ns = task->alive_at_ns = task_clock(task, decision);
    task->wake_at_ns = NEVER;
    task_enter(task, state, decision);
    if (state == TASK_READY)
        return;
    task->attempts++;
    if (task->started_at_ns == 0)
        task->started_at_ns = decision_stamp(decision);
    /* The deadline of a for_each step is each item's. */
    if (state != TASK_GATHERING)
        task_start_deadline(task, decision);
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
    task_set_message(task, NULL);
    task_enter(task, TASK_PENDING, decision);
}
