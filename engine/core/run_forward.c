/* A run's way forward, and the events that move it. */
#include "engine/core/run.h"

#include <assert.h>

#include "engine/core/batch.h"
#include "engine/core/command.h"
#include "engine/core/memory.h"

void run_end(struct run *run, enum sc_run_status status, struct decision *decision)
{
    assert(sc_run_is_open(run->status) && !sc_run_is_open(status));
    assert((run->reason == SC_REASON_NONE) == sc_run_succeeded(status));
    run->status = status;
    run->ended_at_ns = decision_stamp(decision);
    decide_save_run(decision, run);
    if (!sc_run_succeeded(status))
        decide_note(decision, run->id, WHOLE_RUN, SC_EVENT_ENDED,
                    g_strdup(sc_word(&sc_run_statuses, (int)status)));
}

const struct task *run_first_warned_step(const struct run *run)
{
    for (int i = 0; i < run->cursor; i++) {
        if (run->steps[i]->state == TASK_WARNED)
            return run->steps[i];
    }
    return NULL;
}

void run_take_reason(struct run *run, const struct task *step)
{
    assert(run->reason == SC_REASON_NONE && step->state == TASK_FAILED);
    run->reason = step->reason;
    run->failed_step = g_strdup(task_name(step));
    run->message = g_strdup(step->message);
}

static void fail(struct run *run, struct task *step, struct decision *decision)
{
    if (step->batch)
        batch_abandon(step->batch, "given up when the step failed", decision);
    run_take_reason(run, step);
    if (run->definition->stops_on_failure)
        run_end(run, SC_RUN_FAILED, decision);
    else
        run_unwind(run, decision);
}

/* ---- Opening a step ---- */

void task_presume_sent(struct task *task)
{
    const struct run *run = task->run;
    int step = task->key.step;
    task->attempts = task->doubts = 1;
    if (task->key.item != NO_ITEM)
        task->started_at_ns = run->steps[step]->started_at_ns + 1;
    else
        task->started_at_ns =
            (step > 0 ? run->steps[step - 1]->ended_at_ns : run->started_at_ns) + 1;
}

void run_open_task(struct task *task, struct decision *decision)
{
    if (task_step(task)->kind == STEP_WORKFLOW) {
        task_open(task, TASK_AWAITING_CHILD, decision);
        decide_order(decision, task, ORDER_START_CHILD);
        return;
    }
    if (task->run->recovering && !task->has_row)
        task_presume_sent(task);
    task_open(task, TASK_READY, decision);
}

/* Ends the step unless its `when` holds. */
static void judge_condition(struct task *task, struct decision *decision)
{
    const struct condition *when = task_step(task)->when;
    struct sc_span value = pointer_follow(when->pointer, task);
    if (!value.text && !when->pointer->optional)
        task_fail(task, SC_REASON_INPUT_MISSING,
                  g_strdup_printf("when: %s found nothing", when->pointer->text), decision);
    else if (sc_json_equivalent(value.text ? value : SC_JSON_NULL_TEXT, when->value) ==
             when->negated)
        task_skip(task, decision);
}

static void open_step(struct task *task, struct decision *decision)
{
    const struct step *step = task_step(task);
    if (step->when)
        judge_condition(task, decision);
    if (task_has_ended(task))
        return;
    if (step->for_each)
        batch_open(task, decision);
    else if (step->kind == STEP_FAIL)
        task_fail(task, SC_REASON_STEP_FAILED, g_strdup(step->target), decision);
    else if (step->kind == STEP_SLEEP)
        task_open(task, TASK_SLEEPING, decision);
    else if (step->kind == STEP_WAIT)
        task_open(task, TASK_AWAITING_SIGNAL, decision);
    else
        run_open_task(task, decision);
}

static void take_signal(struct task *task, struct decision *decision)
{
    GHashTable *signals = task->run->signals;
    const char *value = signals ? g_hash_table_lookup(signals, task_step(task)->target) : NULL;
    if (value)
        task_succeed(task, span_copy(sc_span_of(value)), NULL, decision);
}

void run_go_forward(struct run *run, struct decision *decision)
{
    assert(run->status == SC_RUN_IN_PROGRESS);
    for (; run->cursor < run->chain.length; run->cursor++) {
        struct task *step = run_task(run, (struct task_key){run->cursor, NO_ITEM, false});
        if (step->state == TASK_PENDING)
            open_step(step, decision);
        if (step->state == TASK_GATHERING)
            batch_advance(step, decision);
        if (step->state == TASK_AWAITING_SIGNAL)
            take_signal(step, decision);
        if (step->state == TASK_FAILED)
            fail(run, step, decision);
        if (!task_succeeded(step))
            return;
    }
    run_end(run, run_first_warned_step(run) ? SC_RUN_COMPLETED_WITH_WARNINGS : SC_RUN_COMPLETED,
            decision);
}

/* Follows whatever may have ended a task. */
static void go_on(struct task *task, struct decision *decision)
{
    struct run *run = task->run;
    if (!task_has_ended(task))
        return;
    if (task->key.undo) {
        run_go_back(run, decision);
        return;
    }
    if (task->key.item != NO_ITEM)
        batch_on_item_ended(run->steps[task->key.step], task, decision);
    run_go_forward(run, decision);
}

/* ---- Events ---- */

void run_admit(struct run *run, struct decision *decision)
{
    int64_t deadline_ns = run->definition->deadline_ns;
    /* A new run is stored as in progress, unless it may have to queue. */
    if (run->status != SC_RUN_IN_PROGRESS || deadline_ns > 0)
        decide_save_run(decision, run);
    run->status = SC_RUN_IN_PROGRESS;
    if (deadline_ns > 0)
        run->deadline_at_ns = pace_clock(run->pace, decision->now) + deadline_ns;
    run_go_forward(run, decision);
}

void run_recover(struct run *run, struct decision *decision)
{
    for (unsigned i = 0; i < run->tasks->len; i++) {
        if (task_is_open(run->tasks->pdata[i]))
            task_on_outage(run->tasks->pdata[i], decision);
    }
    if (run->status == SC_RUN_COMPENSATING) {
        run_unwind(run, decision);
        return;
    }
    run->recovering = true;
    run_go_forward(run, decision);
    run->recovering = false;
}

void run_resume(struct run *run, const struct decision *decision)
{
    run_unwind_from_top(run);
    for (unsigned i = 0; i < run->tasks->len; i++)
        ((struct task *)run->tasks->pdata[i])->alive_at_ns = pace_clock(run->pace, decision->now);
}

void run_on_signal(struct run *run, const char *name, struct sc_span value,
                   struct decision *decision)
{
    run_keep_signal(run, name, value);
    decide_note(decision, run->id, WHOLE_RUN, SC_EVENT_SIGNALLED, g_strdup(name));
    if (run->status == SC_RUN_IN_PROGRESS)
        run_go_forward(run, decision);
}

void run_on_timer(struct task *task, struct decision *decision)
{
    task_on_timer(task, decision);
    go_on(task, decision);
}

void run_on_unsendable(struct task *task, enum sc_reason reason, const char *message,
                       struct decision *decision)
{
    task_fail(task, reason, g_strdup(message), decision);
    go_on(task, decision);
}

static void end_as_child_did(struct task *task, const struct run *child, struct decision *decision)
{
    const struct task *warned = run_first_warned_step(child);
    char *warning = NULL;
    if (child->status == SC_RUN_COMPLETED_WITH_WARNINGS)
        warning = g_strdup_printf("%s, step %s: %.4000s", child->definition->type,
                                  task_name(warned), warned->message);
    if (sc_run_succeeded(child->status))
        task_succeed(task, span_copy(run_result(child)), warning, decision);
    else
        task_fail(task, child->reason,
                  g_strdup_printf("%s%s%s: %.4000s", child->definition->type,
                                  child->failed_step ? ", step " : "",
                                  child->failed_step ? child->failed_step : "", child->message),
                  decision);
}

void run_on_child(struct task *task, const struct run *child, struct decision *decision)
{
    if (task->child != child->id)
        decide_save_task(decision, task);
    task->child = child->id;
    task_set_child_status(task, child->status);
    if (task_is_open(task) && !sc_run_is_open(child->status)) {
        end_as_child_did(task, child, decision);
        go_on(task, decision);
    } else if (task->run->status == SC_RUN_COMPENSATING) {
        run_cancel_child(task, decision);
        run_go_back(task->run, decision);
    }
}

static void take_late_success(struct task *task, struct decision *decision)
{
    task->succeeded_late = true;
    /* An unwinding that has not begun will undo it. One under way keeps its order. */
    enum sc_run_status status = task->run->status;
    task->tainted |=
        status == SC_RUN_QUEUED || status == SC_RUN_IN_PROGRESS || status == SC_RUN_FAILED;
    decide_save_task(decision, task);
    decide_note(decision, task->run->id, task->key, SC_EVENT_LATE_SUCCESS,
                g_strdup("a worker completed the step after it had ended"));
}

bool run_on_answer(struct task *task, const struct answer *answer, struct decision *decision)
{
    if (task_is_open(task) && task_on_answer(task, answer, decision)) {
        go_on(task, decision);
        return true;
    }
    if (answer_is_success(answer) && !task_succeeded(task) && !task->succeeded_late)
        take_late_success(task, decision);
    else if (answer_is_news(answer, task->worker))
        task_note_late(task, answer, decision);
    return false;
}
