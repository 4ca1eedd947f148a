/* A run's events, and its way forward. */
#include "engine/core/run.h"

#include <assert.h>

#include "engine/core/batch.h"

void run_open_task(struct task *task, struct decision *decision)
{
    /* It was open before the crash, and had it been waiting for long it would have a row. */
    if (task->run->recovering && !task->has_row) {
        task->attempts = task->doubts = 1;
        task->started_at_ns = decision->now.wall_ns;
    }
    task_open(task, decision);
}

void run_end(struct run *run, enum sc_run_status status, struct decision *decision)
{
    assert(sc_run_is_open(run->status) && !sc_run_is_open(status));
    assert((run->reason == SC_REASON_NONE) == sc_run_succeeded(status));
    run->status = status;
    run->ended_at_ns = decision->now.wall_ns;
    decide_save_run(decision, run);
}

static void complete(struct run *run, struct decision *decision)
{
    bool warned = false;
    for (int i = 0; i < run->chain.length; i++)
        warned |= run->steps[i]->state == TASK_WARNED;
    run_end(run, warned ? SC_RUN_COMPLETED_WITH_WARNINGS : SC_RUN_COMPLETED, decision);
}

static void take_reason(struct run *run, const struct task *step)
{
    assert(run->reason == SC_REASON_NONE && step->state == TASK_FAILED);
    run->reason = step->reason;
    run->failed_step = g_strdup(task_step(step)->name);
    run->message = g_strdup(step->message);
}

static void fail(struct run *run, const struct task *step, struct decision *decision)
{
    take_reason(run, step);
    if (run->definition->stops_on_failure)
        run_end(run, SC_RUN_FAILED, decision);
    else
        run_unwind(run, decision);
}

void run_go_forward(struct run *run, struct decision *decision)
{
    assert(run->status == SC_RUN_IN_PROGRESS);
    for (; run->cursor < run->chain.length; run->cursor++) {
        struct task *step = run_task(run, (struct task_key){run->cursor, NO_ITEM, false});
        if (task_step(step)->for_each)
            batch_advance(step, decision);
        else if (step->state == TASK_PENDING)
            run_open_task(step, decision);
        if (step->state == TASK_FAILED)
            fail(run, step, decision);
        if (!task_succeeded(step))
            return;
    }
    complete(run, decision);
}

/* Follows every event that can end a task. */
static void go_on(const struct task *task, struct decision *decision)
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

void run_on_unsendable(struct task *task, enum sc_reason reason, const char *message,
                       struct decision *decision)
{
    task_fail(task, reason, g_strdup(message), decision);
    go_on(task, decision);
}

void run_on_timer(struct task *task, struct decision *decision)
{
    task_on_timer(task, decision);
    go_on(task, decision);
}

static void take_late_answer(struct task *task, const struct answer *answer,
                             struct decision *decision)
{
    if (!answer_is_success(answer) || task_succeeded(task) || task->succeeded_late)
        return;
    task->succeeded_late = true;
    /* An unwinding that has not begun will undo it. One under way keeps its order. */
    task->tainted |= task->run->status == SC_RUN_IN_PROGRESS || task->run->status == SC_RUN_FAILED;
    decide_save_task(decision, task);
    decide_note(decision,
                (struct note){task->run, task, HAPPENING_LATE_SUCCESS,
                              g_strdup("a worker completed the step after it had ended")});
}

bool run_on_answer(struct task *task, const struct answer *answer, struct decision *decision)
{
    if (!task_is_open(task)) {
        take_late_answer(task, answer, decision);
        return false;
    }
    if (!task_on_answer(task, answer, decision))
        return false;
    go_on(task, decision);
    return true;
}

/* ---- Operators ---- */

static bool refuse(const struct run *run, const char *rule, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_CONFLICT, "instance_id: the run \"%s\" is %s, and %s",
                   run->instance_id, sc_word(&sc_run_statuses, (int)run->status), rule);
}

static void abandon_open_step(struct run *run, struct decision *decision)
{
    static const char why[] = "an operator cancelled the run";
    struct task *step = run->steps[run->cursor];
    if (step->batch)
        batch_abandon(step->batch, why, decision);
    task_fail(step, SC_REASON_CANCELLED, g_strdup(why), decision);
    take_reason(run, step);
}

bool run_cancel(struct run *run, struct decision *decision, struct sc_error *error)
{
    if (!sc_run_is_open(run->status) && run->status != SC_RUN_FAILED)
        return refuse(run, "only an open or a failed run can be cancelled", error);
    if (run->cancelled)
        return true;
    run->cancelled = true;
    decide_note(decision, (struct note){.run = run, .happening = HAPPENING_CANCELLED});
    if (run->status == SC_RUN_IN_PROGRESS)
        abandon_open_step(run, decision);
    run_unwind(run, decision);
    return true;
}

static void retry_failed_step(struct run *run, struct decision *decision)
{
    struct task *step = run->steps[run->cursor];
    task_forgive(step, decision);
    for (size_t i = 0; step->batch && i < step->batch->count; i++) {
        struct task *item = step->batch->items[i];
        if (item && item->state == TASK_FAILED)
            task_forgive(item, decision);
    }
    if (step->batch)
        batch_recount(step->batch);

    run->status = SC_RUN_IN_PROGRESS;
    run->reason = SC_REASON_NONE;
    run->ended_at_ns = 0;
    g_free(g_steal_pointer(&run->failed_step));
    g_free(g_steal_pointer(&run->message));
    decide_save_run(decision, run);
    run_go_forward(run, decision);
}

static void retry_compensations(struct run *run, struct decision *decision)
{
    for (unsigned i = 0; i < run->tasks->len; i++) {
        struct task *task = run->tasks->pdata[i];
        if (task->key.undo && task->state == TASK_FAILED)
            task_forgive(task, decision);
    }
    run_unwind(run, decision);
}

bool run_retry(struct run *run, struct decision *decision, struct sc_error *error)
{
    if (run->status != SC_RUN_FAILED && run->status != SC_RUN_COMPENSATION_FAILED)
        return refuse(run, "only a failed or a compensation_failed run can be retried", error);
    decide_note(decision, (struct note){.run = run, .happening = HAPPENING_RETRIED});
    if (run->status == SC_RUN_FAILED)
        retry_failed_step(run, decision);
    else
        retry_compensations(run, decision);
    return true;
}
