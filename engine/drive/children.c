#include "engine/drive/children.h"

#include "engine/core/command.h"
#include "engine/core/memory.h"
#include "proto/bounds.h"

/* Children that end at once make room for more, and theirs likewise, so without a limit one start
 * could hold the writer for hours. */
enum { TURN_CHILDREN_MAX = 1024 };

/* PARENT/STEP, with /INDEX for an item and #ATTEMPT after the first; or, where that is too long or
 * is taken, the same with the step's id in place of the first two. A user can take that too,
 * and nothing but this look keeps ids unique, so then it gets -2, -3 and so on. */
static char *id_for_child(struct db *db, const struct task *task)
{
    g_autofree char *attempt = task->child ? g_strdup_printf("#%d", task->attempts) : g_strdup("");
    g_autofree char *index =
        task->key.item != NO_ITEM ? g_strdup_printf("/%d", task->key.item) : g_strdup("");
    g_autofree char *id =
        g_strconcat(task->run->instance_id, "/", task_name(task), index, attempt, NULL);
    if (!sc_id_fault(id) && store_run_id(db, id) == 0)
        return g_steal_pointer(&id);
    g_autofree char *stem = g_strconcat(task_id_text(task).text, attempt, NULL);
    char *unused = g_strdup(stem);
    for (int number = 2; store_run_id(db, unused) != 0; number++) {
        g_free(unused);
        unused = g_strdup_printf("%s-%d", stem, number);
    }
    return unused;
}

static const struct definition *definition_for_child(struct runner *runner, const struct task *task,
                                                     struct sc_error *error)
{
    const struct definition *definition =
        catalog_find(runner->catalog, runner->db, task_step(task)->target, 0, error);
    if (!definition || !definition->owner ||
        g_strcmp0(definition->owner, task->run->definition->owner) == 0)
        return definition;
    sc_error_set(error, SC_CODE_INVALID, "its owner is \"%s\", and this workflow's is not",
                 definition->owner);
    return NULL;
}

static enum sc_reason start_child(struct runner *runner, struct task *task, struct run **child,
                                  struct sc_error *error)
{
    SC_BUFFER(input);
    enum sc_reason reason = command_build(task, SC_PAYLOAD_BYTES_MAX, &input, error);
    if (reason != SC_REASON_NONE)
        return reason;
    const struct run *parent = task->run;
    g_autofree char *id = id_for_child(runner->db, task);
    struct run_origin origin = {
        .instance_id = id,
        .request = buffer_whole(&input),
        .correlation_id = parent->correlation_id,
        .traceparent = parent->traceparent,
        .priority = parent->priority,
        .parent = parent->id,
        .parent_task = task->key,
    };
    if (!sc_payload_validate(&origin.request, error))
        return SC_REASON_PAYLOAD_TOO_LARGE;
    origin.definition = definition_for_child(runner, task, error);
    *child = origin.definition ? runner_start(runner, origin, error) : NULL;
    return *child ? SC_REASON_NONE : SC_REASON_STEP_FAILED;
}

/* A step that is retried goes on with its child, unless that has undone its work. */
static struct run *resume_or_start(struct runner *runner, struct task *task, struct run *child)
{
    struct sc_error error;
    if (child && child->reason == SC_REASON_NONE)
        return child;
    if (!child && ++runner->children_in_turn > TURN_CHILDREN_MAX) {
        task_put_child_off(task, &runner->decision);
        return NULL;
    }
    enum sc_reason reason;
    if (child && child->status == SC_RUN_FAILED)
        reason =
            run_retry(child, &runner->decision, &error) ? SC_REASON_NONE : SC_REASON_STEP_FAILED;
    else
        reason = start_child(runner, task, &child, &error);
    if (reason == SC_REASON_NONE)
        return child;
    if (reason == SC_REASON_STEP_FAILED)
        sc_error_prefix(&error, "cannot start %s", task_step(task)->target);
    run_on_unsendable(task, reason, error.message, &runner->decision);
    return NULL;
}

void children_carry_out(struct runner *runner, struct order order)
{
    struct task *task = order.task;
    struct run *child = task->child ? runner_any_run(runner, task->child) : NULL;
    struct sc_error has_ended;
    if (order.kind == ORDER_START_CHILD && task_is_open(task))
        child = resume_or_start(runner, task, child);
    else if (order.kind == ORDER_CANCEL_CHILD && child)
        run_cancel(child, "its parent run no longer wanted it", &runner->decision, &has_ended);
    else if (order.kind == ORDER_RETRY_CHILD && child)
        run_retry(child, &runner->decision, &has_ended);
    if (child)
        run_on_child(task, child, &runner->decision);
}

void children_tell_parent(struct runner *runner, const struct run *child)
{
    const struct run *parent = child->parent ? runner_held_run(runner, child->parent) : NULL;
    struct task *task = parent ? run_find_task(parent, child->parent_task) : NULL;
    if (task && task->child == child->id)
        run_on_child(task, child, &runner->decision);
}
