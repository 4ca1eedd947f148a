/* When a task is next due, and what happens then. */
#include "engine/core/memory.h"
#include "engine/core/task_parts.h"
#include "proto/times.h"

static const int64_t default_silence_ns = 30 * SC_SECOND;
static const int64_t first_rebuff_ns = 25 * SC_MILLISECOND, longest_rebuff_ns = SC_SECOND / 2;

/* Until then a task that was sent once, in the turn that opened it, has no row: recovery derives it
 * from the steps before it, and starts its deadline afresh. */
static const int64_t rowless_ns = SC_SECOND;

/* A send this near the deadline could not be turned away in time, which would hide the reason. */
static const int64_t last_call_ns = 100 * SC_MILLISECOND;

static int64_t doubled(int64_t first_ns, int times, int64_t longest_ns)
{
    for (; times > 0 && first_ns > 0 && first_ns < longest_ns; times--)
        first_ns *= 2;
    return MIN(first_ns, longest_ns);
}

/* Up to a quarter less, so that tasks that failed together do not return together. It comes from
 * the task's id, which is random, so that the core needs no source of chance. */
static int64_t jittered(const struct task *task, int64_t pause_ns)
{
    uint32_t seed =
        g_str_hash(task_id_text(task).text) + (uint32_t)(task->failures + task->rebuffs);
    return pause_ns - pause_ns / 1024 * ((seed * 2654435761U) >> 24);
}

int64_t task_silence_allowed(const struct task *task)
{
    if (task->policy->heartbeat_ns > 0)
        return task->policy->heartbeat_ns;
    return doubled(default_silence_ns, task->silences, SC_DAY);
}

void task_await_sign_of_life(struct task *task, const struct decision *decision)
{
    bool may_be_silent = task->state == TASK_ACCEPTED && task->policy->heartbeat_ns == 0;
    task->wake_at_ns =
        may_be_silent ? NEVER : task_clock(task, decision) + task_silence_allowed(task);
}

void task_time_backoff(struct task *task, int spent, const struct decision *decision)
{
    const struct policy *policy = task->policy;
    int64_t pause_ns = doubled(policy->backoff_ns, spent - 1, policy->max_backoff_ns);
    task->wake_at_ns = task_clock(task, decision) + jittered(task, pause_ns);
}

void task_time_resend(struct task *task, const struct decision *decision)
{
    int64_t pause_ns = doubled(first_rebuff_ns, task->rebuffs++, longest_rebuff_ns);
    task->wake_at_ns = task_clock(task, decision) + jittered(task, pause_ns);
    if (task->wake_at_ns > task_deadline(task) - last_call_ns)
        task->wake_at_ns = NEVER;
}

void task_put_child_off(struct task *task, struct decision *decision)
{
    task->wake_at_ns = task_clock(task, decision) + 1;
    task_enter(task, TASK_AWAITING_CHILD, decision);
}

static int64_t child_due(const struct task *task)
{
    return task->state == TASK_AWAITING_CHILD ? task->wake_at_ns : NEVER;
}

/* The run's deadline is kept by its open step: items end with their step, and undoing has none. */
int64_t task_deadline(const struct task *task)
{
    bool is_step = !task->key.undo && task->key.item == NO_ITEM;
    return MIN(task->deadline_at_ns, is_step ? task->run->deadline_at_ns : NEVER);
}

static int64_t resend_due(const struct task *task)
{
    return task_awaits_worker(task) && task->state != TASK_READY ? task->wake_at_ns : NEVER;
}

int64_t task_due(const struct task *task)
{
    if (!task_is_open(task))
        return NEVER;
    int64_t due_ns = MIN(task_deadline(task), MIN(resend_due(task), child_due(task)));
    return task->has_row ? due_ns : MIN(due_ns, task->opened_at_ns + rowless_ns);
}

int64_t task_wall_due(const struct task *task)
{
    return task->state == TASK_SLEEPING ? task->wake_at_ns : NEVER;
}

static bool has_lost_heart(const struct task *task, int64_t now_ns)
{
    bool owes_an_answer = task_awaits_worker(task) && task->attempts > task->failures &&
                          task->state != TASK_TURNED_AWAY;
    return task->policy->heartbeat_ns > 0 && owes_an_answer &&
           now_ns - task->alive_at_ns > task->policy->heartbeat_ns;
}

/* Says what the task was still waiting for. */
static enum sc_reason explain_lateness(const struct task *task, int64_t now_ns, GString *message)
{
    const char *subject = task->policy->subject;
    if (task->found_no_worker) {
        g_string_append_printf(message, "with no worker listening on %s", subject);
        return SC_REASON_NO_WORKER;
    }
    if (has_lost_heart(task, now_ns)) {
        g_string_append_printf(message, "with no sign of life from the worker on %s for over %s",
                               subject, sc_duration_text(task->policy->heartbeat_ns).text);
        return SC_REASON_NO_HEARTBEAT;
    }
    if (task->state == TASK_TURNED_AWAY)
        g_string_append_printf(message, "with the workers on %s still busy", subject);
    else if (task_awaits_worker(task))
        g_string_append_printf(message, "before a worker on %s completed the step", subject);
    else if (task->state == TASK_AWAITING_SIGNAL)
        g_string_append_printf(message, "before the signal %s came", task_step(task)->target);
    else
        g_string_append_printf(message, "before the %s",
                               task->state == TASK_SLEEPING    ? "sleep was over"
                               : task->state == TASK_GATHERING ? "items had ended"
                                                               : "child run had ended");
    return SC_REASON_DEADLINE_EXCEEDED;
}

static void miss_deadline(struct task *task, struct decision *decision)
{
    bool is_own = task_deadline(task) == task->deadline_at_ns;
    if (is_own && task->state == TASK_AWAITING_SIGNAL && task_step(task)->otherwise.text) {
        task_note(task, SC_EVENT_TIMED_OUT,
                  g_strdup("no signal came, so `otherwise` is the result"), decision);
        task_succeed(task, span_copy(task_step(task)->otherwise), NULL, decision);
        return;
    }
    int64_t budget_ns = is_own ? task->policy->deadline_ns : task->run->definition->deadline_ns;
    GString *message = g_string_new("");
    g_string_printf(message, "the %sdeadline of %s passed ", is_own ? "" : "run's ",
                    sc_duration_text(budget_ns).text);
    enum sc_reason reason = explain_lateness(task, task_clock(task, decision), message);
    if (task->message)
        g_string_append_printf(message, "; attempt %d had failed: %s", task->failures,
                               task->message);
    task_fail(task, reason, g_string_free(message, false), decision);
}

void task_on_timer(struct task *task, struct decision *decision)
{
    int64_t now_ns = task_clock(task, decision);
    if (decision->now.wall_ns >= task_wall_due(task)) {
        task_succeed(task, span_copy(SC_JSON_NULL_TEXT), NULL, decision);
    } else if (now_ns >= task_deadline(task)) {
        miss_deadline(task, decision);
    } else if (now_ns >= resend_due(task)) {
        task_end_rebuffs(task, decision);
        if (task->state == TASK_SENT || task->state == TASK_ACCEPTED)
            task_note(task, SC_EVENT_SILENT, NULL, decision);
        task->silences += task->state == TASK_SENT;
        task_enter(task, TASK_READY, decision);
    } else if (now_ns >= child_due(task)) {
        task->wake_at_ns = NEVER;
        task_enter(task, TASK_AWAITING_CHILD, decision);
        decide_order(decision, task, ORDER_START_CHILD);
    } else {
        decide_moved(decision, task);
        decide_save_task(decision, task);
    }
}
