/* A run's way back: its children, then one undo at a time, last first, and then the terminal
 * compensation. */
#include "engine/core/run.h"

#include <assert.h>

#include "engine/core/batch.h"

static bool is_to_be_undone(const struct task *task)
{
    const struct step *step = task_step(task);
    if (!step->compensation)
        return false;
    if (task->state == TASK_WARNED)
        return step->undo_if_warned;
    return task->state == TASK_COMPLETED || task_may_have_acted(task);
}

static bool awaits_undo(const struct task *task)
{
    return task && (task->undo ? !task_has_ended(task->undo) : is_to_be_undone(task));
}

/* A for_each step has sent nothing itself: only its items are undone. */
static bool finds_undo_in_step(const struct task *step, struct task_key *key)
{
    if (!step || !task_step(step)->for_each) {
        key->item = NO_ITEM;
        return awaits_undo(step);
    }
    int count = step->batch ? (int)step->batch->count : 0;
    for (key->item = MIN(key->item, count - 1); key->item >= 0; key->item--) {
        if (awaits_undo(step->batch->items[key->item]))
            return true;
    }
    return false;
}

static struct task *next_compensation(struct run *run)
{
    for (struct task_key *key = &run->unwinding; key->step >= 0; key->step--) {
        if (finds_undo_in_step(run->steps[key->step], key))
            return run_task(run, *key);
        key->item = INT_MAX;
    }
    struct task *terminal = run_task(run, (struct task_key){run->chain.length, NO_ITEM, true});
    return task_has_ended(terminal) ? NULL : terminal;
}

static enum sc_run_status end_of_unwinding(const struct run *run)
{
    bool sent_any = false;
    for (unsigned i = 0; i < run->tasks->len; i++) {
        const struct task *task = run->tasks->pdata[i];
        if ((task->key.undo && task->state == TASK_FAILED) || task_child_gave_up(task))
            return SC_RUN_COMPENSATION_FAILED;
        sent_any |= task->key.undo;
    }
    if (run->cancelled)
        return SC_RUN_CANCELLED;
    return sent_any ? SC_RUN_COMPENSATED : SC_RUN_FAILED;
}

void run_go_back(struct run *run, struct decision *decision)
{
    assert(run->status == SC_RUN_COMPENSATING);
    if (run->open_children > 0)
        return;
    struct task *compensation = next_compensation(run);
    if (!compensation)
        run_end(run, end_of_unwinding(run), decision);
    else if (compensation->state == TASK_PENDING)
        task_open(compensation, TASK_READY, decision);
}

void run_cancel_child(struct task *task, struct decision *decision)
{
    enum sc_run_status status = task->child_status;
    if (status != SC_RUN_QUEUED && status != SC_RUN_IN_PROGRESS && status != SC_RUN_FAILED)
        return;
    task_set_child_status(task, SC_RUN_COMPENSATING);
    decide_order(decision, task, ORDER_CANCEL_CHILD);
}

void run_unwind_from_top(struct run *run)
{
    run->unwinding = (struct task_key){run->chain.length - 1, INT_MAX, true};
}

void run_unwind(struct run *run, struct decision *decision)
{
    assert(run->reason != SC_REASON_NONE);
    run->status = SC_RUN_COMPENSATING;
    run->ended_at_ns = 0;
    run_unwind_from_top(run);
    decide_save_run(decision, run);
    /* All at once, and before any undo: a child that went on would make more to undo. */
    for (unsigned i = 0; i < run->tasks->len; i++)
        run_cancel_child(run->tasks->pdata[i], decision);
    run_go_back(run, decision);
}

static bool is_left_in_place(const struct task *task)
{
    bool has_acted =
        task && (task->state == TASK_WARNED ? !task_step(task)->undo_if_warned
                                            : task->succeeded_late && !is_to_be_undone(task));
    return has_acted && !task->undo;
}

bool run_leaves_in_place(const struct run *run, int step)
{
    const struct task *task = run->steps[step];
    bool unwinds =
        run->reason != SC_REASON_NONE && (run->cancelled || !run->definition->stops_on_failure);
    if (!unwinds || !task || !task_step(task)->compensation)
        return false;
    for (size_t i = 0; task->batch && i < task->batch->count; i++) {
        if (is_left_in_place(task->batch->items[i]))
            return true;
    }
    return !task->batch && is_left_in_place(task);
}
