/* A run's memory, and finding things in it. */
#include "engine/core/run.h"

#include "engine/core/batch.h"
#include "engine/core/memory.h"

static void task_free(void *memory)
{
    struct task *task = memory;
    batch_free(task->batch);
    g_free((char *)task->result.text);
    g_free(task->message);
    g_free(task->log);
    g_free(task->worker);
    g_free(task);
}

struct run *run_new(const struct run_origin *origin, struct sc_error *error)
{
    struct chain chain;
    g_autofree char *key = NULL;
    if (!concurrency_key_of(origin->definition, origin->request, &key, error) ||
        !chain_build(&chain, origin->definition, origin->request, error))
        return NULL;
    struct run *run = g_new(struct run, 1);
    *run = (struct run){
        .definition = origin->definition,
        .instance_id = g_strdup(origin->instance_id),
        .correlation_id = g_strdup(origin->correlation_id),
        .traceparent = g_strdup(origin->traceparent),
        .request = span_copy(origin->request),
        .labels = span_copy(origin->labels),
        .chain = chain,
        .priority = origin->priority,
        .parent = origin->parent,
        .parent_task = origin->parent_task,
        .status = key ? SC_RUN_QUEUED : SC_RUN_IN_PROGRESS,
        .deadline_at_ns = NEVER,
        .started_at_ns = origin->started_at_ns,
        .tasks = g_ptr_array_new_full((unsigned)chain.length, task_free),
        .steps = g_new0(struct task *, (size_t)chain.length),
    };
    run->concurrency_key = g_steal_pointer(&key);
    g_strlcpy(run->nonce, origin->nonce, sizeof run->nonce);
    return run;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    g_ptr_array_unref(run->tasks);
    if (run->signals)
        g_hash_table_destroy(run->signals);
    g_free(run->concurrency_key);
    g_free(run->steps);
    g_free(run->chain.steps);
    g_free((char *)run->request.text);
    g_free((char *)run->labels.text);
    g_free(run->instance_id);
    g_free(run->correlation_id);
    g_free(run->traceparent);
    g_free(run->failed_step);
    g_free(run->message);
    g_free(run);
}

/* Where the task is kept, or would be; NULL if what it belongs to is not there. */
static struct task **place_of(struct run *run, struct task_key key)
{
    if (key.step == run->chain.length && key.undo && key.item == NO_ITEM)
        return &run->terminal;
    if (key.step < 0 || key.step >= run->chain.length)
        return NULL;
    struct task **place = &run->steps[key.step];
    if (key.item != NO_ITEM) {
        const struct batch *batch = *place ? (*place)->batch : NULL;
        if (!batch || key.item < 0 || (size_t)key.item >= batch->count)
            return NULL;
        place = &batch->items[key.item];
    }
    if (key.undo)
        return *place ? &(*place)->undo : NULL;
    return place;
}

struct task *run_find_task(const struct run *run, struct task_key key)
{
    struct task **place = place_of((struct run *)run, key);
    return place ? *place : NULL;
}

static const struct policy *policy_of(const struct run *run, struct task_key key)
{
    if (key.step == run->chain.length)
        return run->definition->terminal_compensation;
    const struct step *step = run->chain.steps[key.step];
    return key.undo ? step->compensation : &step->command;
}

struct task *run_task(struct run *run, struct task_key key)
{
    struct task **place = place_of(run, key);
    if (!place || *place || !policy_of(run, key))
        return place ? *place : NULL;
    struct task *task = g_new(struct task, 1);
    *task = (struct task){
        .run = run,
        .key = key,
        .policy = policy_of(run, key),
        .deadline_at_ns = NEVER,
        .wake_at_ns = NEVER,
        .child_status =
            SC_RUN_CANCELLED, /* as good as none: there is nothing to wait for or undo */
    };
    g_ptr_array_add(run->tasks, task);
    *place = task;
    /* If there is no array, the step fails when it is opened. */
    struct sc_error no_array;
    if (task_gathers(task))
        batch_attach(task, &no_array);
    return task;
}

void task_set_child_status(struct task *task, enum sc_run_status status)
{
    task->run->open_children -= sc_run_is_open(task->child_status);
    task->child_status = status;
    task->run->open_children += sc_run_is_open(status);
}

void run_keep_signal(struct run *run, const char *name, struct sc_span value)
{
    if (!run->signals)
        run->signals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(run->signals, g_strdup(name), g_strndup(value.text, value.length));
}

void run_loaded(struct run *run)
{
    while (run->cursor < run->chain.length && task_succeeded(run->steps[run->cursor]))
        run->cursor++;
    for (int i = 0; i < run->chain.length && run->steps[i]; i++) {
        if (run->steps[i]->batch)
            batch_recount(run->steps[i]->batch);
    }
}

const struct step *task_step(const struct task *task)
{
    const struct chain *chain = &task->run->chain;
    return task->key.step < chain->length ? chain->steps[task->key.step] : NULL;
}

bool task_gathers(const struct task *task)
{
    return !task->key.undo && task->key.item == NO_ITEM && task_step(task)->for_each;
}

const char *task_name(const struct task *task)
{
    return task_step(task) ? task_step(task)->name : TERMINAL_COMPENSATION;
}

struct step_id_text task_id_text(const struct task *task)
{
    struct step_id id = {.run = task->run->id, .key = task->key};
    memcpy(id.nonce, task->run->nonce, sizeof id.nonce);
    return step_id_text(&id);
}

struct sc_span run_result(const struct run *run)
{
    for (int i = run->cursor - 1; sc_run_succeeded(run->status) && i >= 0; i--) {
        if (run->steps[i]->state != TASK_SKIPPED)
            return run->steps[i]->result;
    }
    return SC_JSON_NULL_TEXT;
}

struct run_outline run_outline_of(const struct run *run)
{
    struct run_outline outline = {run->status, run->reason, g_intern_string(run->failed_step),
                                  run->ended_at_ns, 0};
    for (unsigned i = 0; !sc_run_is_open(run->status) && i < run->tasks->len; i++)
        outline.retries +=
            task_gathers(run->tasks->pdata[i]) ? 0 : task_retries(run->tasks->pdata[i]);
    return outline;
}
