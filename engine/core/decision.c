#include "engine/core/decision.h"

#include "engine/core/run.h"

static const char *const happening_words[] = {
    [HAPPENING_ATTEMPT_FAILED] = "attempt_failed",
    [HAPPENING_LATE_SUCCESS] = "late_success",
    [HAPPENING_CANCELLED] = "cancelled",
    [HAPPENING_RETRIED] = "retried",
};
const struct sc_vocabulary happenings = SC_VOCABULARY(happening_words);

static void release_note(void *note)
{
    g_free(((struct note *)note)->message);
}

void decision_init(struct decision *decision)
{
    *decision = (struct decision){
        .unsaved_tasks = g_ptr_array_new(),
        .unsaved_runs = g_ptr_array_new(),
        .notes = g_array_new(false, false, sizeof(struct note)),
    };
    g_array_set_clear_func(decision->notes, release_note);
}

void decision_release(struct decision *decision)
{
    g_ptr_array_unref(decision->unsaved_tasks);
    g_ptr_array_unref(decision->unsaved_runs);
    g_array_unref(decision->notes);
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
        g_ptr_array_add(decision->unsaved_runs, run);
    run->unsaved = true;
}

void decide_note(struct decision *decision, struct note note)
{
    g_array_append_val(decision->notes, note);
}

void decision_saved(struct decision *decision)
{
    for (unsigned i = 0; i < decision->unsaved_tasks->len; i++)
        ((struct task *)decision->unsaved_tasks->pdata[i])->unsaved = false;
    for (unsigned i = 0; i < decision->unsaved_runs->len; i++)
        ((struct run *)decision->unsaved_runs->pdata[i])->unsaved = false;
    g_ptr_array_set_size(decision->unsaved_tasks, 0);
    g_ptr_array_set_size(decision->unsaved_runs, 0);
    g_array_set_size(decision->notes, 0);
}
