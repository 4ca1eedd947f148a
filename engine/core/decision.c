#include "engine/core/decision.h"

#include "engine/core/run.h"
#include "proto/times.h"

static void release_note(void *note)
{
    g_free(((struct note *)note)->message);
    g_free(((struct note *)note)->worker);
}

void decision_init(struct decision *decision)
{
    *decision = (struct decision){
        .unsaved_tasks = g_ptr_array_new(),
        .notes = g_array_new(false, false, sizeof(struct note)),
        .endings = g_array_new(false, false, sizeof(struct task_ending)),
    };
    g_array_set_clear_func(decision->notes, release_note);
}

void decision_release(struct decision *decision)
{
    g_ptr_array_unref(decision->unsaved_tasks);
    g_queue_clear(&decision->unsaved_runs);
    g_queue_clear_full(&decision->orders, g_free);
    g_array_unref(decision->notes);
    g_array_unref(decision->endings);
}

void decide_moved(struct decision *decision, struct task *task)
{
    if (task->moved.data)
        return;
    task->moved.data = task;
    g_queue_push_tail_link(&decision->moved, &task->moved);
}

struct task *decision_take_moved(struct decision *decision)
{
    GList *link = g_queue_pop_head_link(&decision->moved);
    return link ? g_steal_pointer(&link->data) : NULL;
}

void decide_save_task(struct decision *decision, struct task *task)
{
    if (!task->unsaved)
        g_ptr_array_add(decision->unsaved_tasks, task);
    task->unsaved = task->has_row = true;
}

void decide_save_run(struct decision *decision, struct run *run)
{
    if (!run->unsaved)
        g_queue_push_tail(&decision->unsaved_runs, run);
    run->unsaved = true;
}

int64_t decision_stamp(struct decision *decision)
{
    /* A clock that was set back is followed, rather than waited for. */
    int64_t ahead_ns = decision->last_stamp_ns - decision->now.wall_ns;
    bool has_moved_on = ahead_ns < 0 || ahead_ns > SC_SECOND;
    decision->last_stamp_ns = (has_moved_on ? decision->now.wall_ns : decision->last_stamp_ns) + 1;
    return decision->last_stamp_ns;
}

struct note *decide_note(struct decision *decision, int64_t run, struct task_key key,
                         enum sc_event event, char *message)
{
    struct note note = {run, key, event, decision_stamp(decision), message, NULL};
    g_array_append_val(decision->notes, note);
    return &g_array_index(decision->notes, struct note, decision->notes->len - 1);
}

void decide_order(struct decision *decision, struct task *task, enum order_kind kind)
{
    struct order order = {task, kind};
    g_queue_push_tail(&decision->orders, g_memdup2(&order, sizeof order));
}

void decide_ending(struct decision *decision, const struct task *task, int sign)
{
    g_array_append_vals(decision->endings, &(struct task_ending){*task, sign}, 1);
}

bool decision_take_order(struct decision *decision, struct order *order)
{
    g_autofree struct order *next = g_queue_pop_head(&decision->orders);
    if (next)
        *order = *next;
    return next != NULL;
}

struct run *decision_take_unsaved_run(struct decision *decision)
{
    struct run *run = g_queue_pop_head(&decision->unsaved_runs);
    if (run)
        run->unsaved = false;
    return run;
}

void decision_tasks_saved(struct decision *decision)
{
    for (unsigned i = 0; i < decision->unsaved_tasks->len; i++)
        ((struct task *)decision->unsaved_tasks->pdata[i])->unsaved = false;
    g_ptr_array_set_size(decision->unsaved_tasks, 0);
    g_array_set_size(decision->notes, 0);
    g_array_set_size(decision->endings, 0);
}
