/* What an operator can do to a run: cancel it, retry it, or complete a task by hand. */
#include "engine/core/run.h"

#include "engine/core/batch.h"
#include "engine/core/memory.h"

static bool refuse(const struct run *run, const char *rule, struct sc_error *error)
{
    return sc_fail(error, SC_CODE_CONFLICT, "instance_id: the run \"%s\" is %s, and %s",
                   run->instance_id, sc_word(&sc_run_statuses, (int)run->status), rule);
}

static void stop_going_forward(struct run *run, const char *why, struct decision *decision)
{
    if (run->status == SC_RUN_QUEUED) {
        run->reason = SC_REASON_CANCELLED;
        run->message = g_strdup(why);
        return;
    }
    struct task *step = run->steps[run->cursor];
    if (step->batch)
        batch_abandon(step->batch, why, decision);
    task_fail(step, SC_REASON_CANCELLED, g_strdup(why), decision);
    run_take_reason(run, step);
}

bool run_cancel(struct run *run, const char *why, struct decision *decision, struct sc_error *error)
{
    if (!sc_run_is_open(run->status) && run->status != SC_RUN_FAILED)
        return refuse(run, "only an open or a failed run can be cancelled", error);
    if (run->cancelled)
        return true;
    run->cancelled = true;
    decide_note(decision, run->id, WHOLE_RUN, SC_EVENT_CANCELLED, g_strdup(why));
    if (run->reason == SC_REASON_NONE)
        stop_going_forward(run, why, decision);
    run_unwind(run, decision);
    return true;
}

/* ---- Retrying ---- */

const struct task *run_child_in_the_way(const struct run *run)
{
    for (unsigned i = 0; i < run->tasks->len; i++) {
        const struct task *task = run->tasks->pdata[i];
        if (task->key.step == run->cursor && task->state == TASK_FAILED &&
            (task->child_status == SC_RUN_COMPENSATING || task_child_gave_up(task)))
            return task;
    }
    return NULL;
}

static bool can_go_on(const struct run *run, struct sc_error *error)
{
    return !run_child_in_the_way(run) || refuse(run,
                                                "a child of it has yet to undo its work, which a "
                                                "new one would do again; instances.why names it",
                                                error);
}

static void forgive_step(struct task *step, struct decision *decision)
{
    task_forgive(step, decision);
    for (size_t i = 0; step->batch && i < step->batch->count; i++) {
        struct task *item = step->batch->items[i];
        if (item && item->state == TASK_FAILED)
            task_forgive(item, decision);
    }
    if (step->batch)
        batch_recount(step->batch);
}

/* It gave its place up when it ended, so under a limit it queues again. */
static void reopen(struct run *run, struct decision *decision)
{
    run->status = SC_RUN_QUEUED;
    run->reason = SC_REASON_NONE;
    run->ended_at_ns = 0;
    g_free(g_steal_pointer(&run->failed_step));
    g_free(g_steal_pointer(&run->message));
    decide_save_run(decision, run);
    if (!run->concurrency_key)
        run_admit(run, decision);
}

static void retry_compensations(struct run *run, struct decision *decision)
{
    for (unsigned i = 0; i < run->tasks->len; i++) {
        struct task *task = run->tasks->pdata[i];
        if (task->key.undo && task->state == TASK_FAILED)
            task_forgive(task, decision);
        if (task_child_gave_up(task)) {
            decide_order(decision, task, ORDER_RETRY_CHILD);
            task_set_child_status(task, SC_RUN_COMPENSATING);
        }
    }
    run_unwind(run, decision);
}

bool run_retry(struct run *run, struct decision *decision, struct sc_error *error)
{
    if (run->status != SC_RUN_FAILED && run->status != SC_RUN_COMPENSATION_FAILED)
        return refuse(run, "only a failed or a compensation_failed run can be retried", error);
    if (run->status == SC_RUN_FAILED && !can_go_on(run, error))
        return false;
    decide_note(decision, run->id, WHOLE_RUN, SC_EVENT_RETRIED, NULL);
    if (run->status == SC_RUN_COMPENSATION_FAILED) {
        retry_compensations(run, decision);
        return true;
    }
    forgive_step(run->steps[run->cursor], decision);
    reopen(run, decision);
    return true;
}

/* ---- Resolving ---- */

static void complete_by_hand(struct task *task, const struct resolution *resolution,
                             struct decision *decision)
{
    decide_note(decision, task->run->id, task->key, SC_EVENT_RESOLVED, g_strdup(resolution->note));
    if (task->state == TASK_FAILED)
        task_forgive(task, decision);
    if (task->batch)
        batch_abandon(task->batch, "given up when an operator resolved the step", decision);
    task_succeed(task, span_copy(resolution->result), NULL, decision);

    /* A child that went on, or was retried, would do the work a second time. */
    run_cancel_child(task, decision);
    for (size_t i = 0; task->batch && i < task->batch->count; i++) {
        if (task->batch->items[i])
            run_cancel_child(task->batch->items[i], decision);
    }
}

static bool resolve_forward(struct run *run, struct task_key key,
                            const struct resolution *resolution, struct decision *decision,
                            struct sc_error *error)
{
    struct task *task = key.step == run->cursor ? run_find_task(run, key) : NULL;
    if (!task || task->state == TASK_PENDING || task_succeeded(task))
        return sc_fail(error, SC_CODE_CONFLICT,
                       "step: %s%s is neither open nor failed; the run is at %s",
                       key.item != NO_ITEM ? "that item of " : "", resolution->step,
                       run->chain.steps[run->cursor]->name);
    struct task *step = run->steps[key.step];
    if (run->status == SC_RUN_FAILED && task != step) {
        if (!can_go_on(run, error))
            return false;
        forgive_step(step, decision);
    }
    complete_by_hand(task, resolution, decision);
    if (step->batch)
        batch_recount(step->batch);
    if (run->status == SC_RUN_FAILED)
        reopen(run, decision);
    else
        run_go_forward(run, decision);
    return true;
}

static bool resolve_backward(struct run *run, struct task_key key,
                             const struct resolution *resolution, struct decision *decision,
                             struct sc_error *error)
{
    bool found = false;
    for (unsigned i = 0; i < run->tasks->len; i++) {
        struct task *task = run->tasks->pdata[i];
        if (task->key.undo && task->key.step == key.step && !task_succeeded(task) &&
            (key.item == NO_ITEM || key.item == task->key.item)) {
            complete_by_hand(task, resolution, decision);
            found = true;
        }
    }
    if (!found)
        return sc_fail(error, SC_CODE_CONFLICT,
                       "step: the run is %s, and no compensation of %s is open or has given up",
                       sc_word(&sc_run_statuses, (int)run->status), resolution->step);
    run_unwind(run, decision);
    return true;
}

static int place_of_step(const struct run *run, const char *name)
{
    bool is_terminal = strcmp(name, TERMINAL_COMPENSATION) == 0;
    /* A step may have that name too. */
    if (is_terminal && run->terminal && !task_succeeded(run->terminal))
        return run->chain.length;
    for (int i = 0; i < run->chain.length; i++) {
        if (strcmp(run->chain.steps[i]->name, name) == 0)
            return i;
    }
    return is_terminal ? run->chain.length : -1;
}

bool run_resolve(struct run *run, const struct resolution *resolution, struct decision *decision,
                 struct sc_error *error)
{
    struct task_key key = {place_of_step(run, resolution->step), resolution->item, false};
    if (key.step < 0)
        return sc_fail(error, SC_CODE_NOT_FOUND,
                       "step: the run \"%s\" has no step \"%s\"; it got as far as %s",
                       run->instance_id, resolution->step,
                       run->chain.length > 0
                           ? run->chain.steps[MIN(run->cursor, run->chain.length - 1)]->name
                           : "its end");
    if (run->status == SC_RUN_IN_PROGRESS || run->status == SC_RUN_FAILED)
        return resolve_forward(run, key, resolution, decision, error);
    if (run->status == SC_RUN_COMPENSATING || run->status == SC_RUN_COMPENSATION_FAILED)
        return resolve_backward(run, key, resolution, decision, error);
    return refuse(run, "has nothing that is open, failed or given up", error);
}
