#include "engine/analytics/fact.h"

unsigned traits_hash(const void *traits)
{
    unsigned hash = 0;
    for (int i = 0; i < SC_DIMENSION_COUNT; i++) {
        const char *text = ((const struct traits *)traits)->of[i];
        hash = 31 * hash + (text ? g_str_hash(text) : 0);
    }
    return hash;
}

gboolean traits_equal(const void *left, const void *right)
{
    const struct traits *a = left, *b = right;
    for (int i = 0; i < SC_DIMENSION_COUNT; i++) {
        if (a->of[i] != b->of[i] && g_strcmp0(a->of[i], b->of[i]) != 0)
            return false;
    }
    return true;
}

/* The wall clock may have been set back between the two. */
static int64_t time_between(int64_t started_at_ns, int64_t ended_at_ns)
{
    return started_at_ns != 0 && ended_at_ns != 0 ? MAX(ended_at_ns - started_at_ns, 0)
                                                  : NO_DURATION;
}

struct fact fact_of_run(const char *type, int64_t started_at_ns, const struct run_outline *outline)
{
    return (struct fact){
        .traits.of =
            {
                [SC_BY_TYPE] = type,
                [SC_BY_STATUS] = sc_word(&sc_run_statuses, (int)outline->status),
                [SC_BY_REASON] = sc_word(&sc_reasons, (int)outline->reason),
                [SC_BY_STEP] = outline->failed_step,
            },
        .at_ns = outline->ended_at_ns != 0 ? outline->ended_at_ns : started_at_ns,
        .duration_ns = time_between(started_at_ns, outline->ended_at_ns),
        .retries = outline->retries,
    };
}

static enum sc_kind kind_of(const struct task *task)
{
    static const enum sc_kind kinds[] = {
        [STEP_COMMAND] = SC_KIND_COMMAND, [STEP_SLEEP] = SC_KIND_SLEEP,
        [STEP_WAIT] = SC_KIND_WAIT,       [STEP_WORKFLOW] = SC_KIND_WORKFLOW,
        [STEP_FAIL] = SC_KIND_FAIL,
    };
    if (task->key.undo)
        return SC_KIND_COMPENSATION;
    return task_gathers(task) ? SC_KIND_FOR_EACH : kinds[task_step(task)->kind];
}

struct fact fact_of_task(const struct task *task)
{
    return (struct fact){
        .traits.of =
            {
                [SC_BY_TYPE] = task->run->definition->type,
                [SC_BY_STATUS] = sc_word(&sc_step_statuses, (int)task_status(task)),
                [SC_BY_REASON] = sc_word(&sc_reasons, (int)task->reason),
                [SC_BY_STEP] = task_name(task),
                [SC_BY_KIND] = sc_word(&sc_kinds, (int)kind_of(task)),
                [SC_BY_SUBJECT] = task_gathers(task) ? NULL : task->policy->subject,
            },
        .at_ns = task->ended_at_ns,
        .duration_ns = time_between(task->started_at_ns, task->ended_at_ns),
        .retries = task_retries(task),
    };
}
