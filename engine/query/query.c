/* What several answers about runs have in common. */
#include "engine/query/query.h"

void add_times(cJSON *object, int64_t started_at_ns, int64_t ended_at_ns)
{
    sc_add_instant(object, "started_at", started_at_ns);
    sc_add_instant(object, "ended_at", ended_at_ns);
    if (started_at_ns != 0 && ended_at_ns != 0)
        sc_add_integer(object, "duration_ns", MAX(ended_at_ns - started_at_ns, 0));
    else
        cJSON_AddNullToObject(object, "duration_ns");
}

void add_index(cJSON *object, int item)
{
    if (item == NO_ITEM)
        cJSON_AddNullToObject(object, "index");
    else
        sc_add_integer(object, "index", item);
}

void add_rowless_step(struct run *run)
{
    if (run->status != SC_RUN_IN_PROGRESS || run->cursor == run->chain.length ||
        run->steps[run->cursor])
        return;
    struct task *task = run_task(run, (struct task_key){run->cursor, NO_ITEM, false});
    task_presume_sent(task);
    task->state = TASK_SENT;
}

struct run *load_run_to_tell(const struct engine *engine, struct request *request,
                             const char *instance_id)
{
    int64_t id = store_known_run_id(request->db, instance_id, &request->error);
    struct run *run = id != 0 ? store_load_run(request->db, engine->query_catalog, id) : NULL;
    if (run)
        add_rowless_step(run);
    return run;
}

const char *task_waiting_for(const struct task *task)
{
    static const char *const words[TASK_FAILED + 1] = {
        [TASK_READY] = "window",
        [TASK_SENT] = "answer",
        [TASK_TURNED_AWAY] = "busy_worker",
        [TASK_ACCEPTED] = "event",
        [TASK_BACKOFF] = "backoff",
        [TASK_GATHERING] = "answer",
        [TASK_SLEEPING] = "sleep",
        [TASK_AWAITING_SIGNAL] = "signal",
        [TASK_AWAITING_CHILD] = "child",
    };
    if (!task_is_open(task))
        return NULL;
    return task->state == TASK_TURNED_AWAY && task->found_no_worker ? "worker" : words[task->state];
}
