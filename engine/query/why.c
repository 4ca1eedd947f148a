/* instances.why: one plain paragraph on what a run waits for, or on how it ended and what can be
 * done. It reads the runner's memory, since only that knows about windows and gates. */
#include "engine/query/query.h"

#include "engine/core/batch.h"
#include "engine/drive/controls.h"
#include "engine/drive/gates.h"
#include "engine/drive/parking.h"
#include "engine/members.h"
#include "proto/times.h"

enum { AHEAD_COUNTED_MAX = 10000, GENERATIONS_TOLD = 4 };

struct telling {
    struct runner *runner;
    struct sc_arena *arena;
    GString *text;
    const char *waiting_for; /* at the bottom of it all; NULL for a run that has ended */
    int generations;
};

#define say(telling, ...) g_string_append_printf((telling)->text, __VA_ARGS__)

static void tell_run(struct telling *telling, const struct run *run);

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static const char *time_until(const struct telling *telling, const struct run *run, int64_t due_ns)
{
    int64_t left_ns = due_ns - pace_clock(run->pace, telling->runner->decision.now);
    return sc_arena_printf(telling->arena, "%s", sc_duration_rough(MAX(left_ns, 0)).text);
}

/* ---- What a task waits for ---- */

static void tell_holdup(struct telling *telling, const struct task *task)
{
    const char *subject = task->policy->subject;
    struct holdup holdup = dispatcher_holdup(task);
    if (holdup.cause == HOLDUP_PAUSE) {
        say(telling, "Its command for %s has yet to be sent.", subject);
        return;
    }
    if (holdup.cause == HOLDUP_BROKER) {
        telling->waiting_for = "broker";
        say(telling, "Its command for %s goes once the engine has caught up with the broker.",
            subject);
        return;
    }
    telling->waiting_for = holdup.cause == HOLDUP_RATE ? "rate" : "window";
    if (holdup.cause == HOLDUP_RATE)
        say(telling, "Its command waits for the rate limit of %s on %s",
            controls_rate(telling->runner, subject, telling->arena), subject);
    else
        say(telling, "Its command waits for the window of %s, which is full with %zu unanswered",
            subject, holdup.load.unanswered);
    int64_t parked =
        parking_ahead(telling->runner->parking, task, holdup.ticket, AHEAD_COUNTED_MAX);
    say(telling, "; %s%zu will be sent before it.", parked > 0 ? "at least " : "",
        holdup.ahead + (size_t)parked);
    if (holdup.load.no_worker > 0)
        say(telling, " No worker listens on %s: start one.", subject);
}

static void tell_command(struct telling *telling, const struct task *task)
{
    const char *subject = task->policy->subject;
    const struct run *run = task->run;
    telling->waiting_for = task_waiting_for(task);
    if (task->state == TASK_READY)
        tell_holdup(telling, task);
    else if (task->found_no_worker)
        say(telling, "No worker listens on %s: start one, and the command is sent again at once.",
            subject);
    else if (task->state == TASK_TURNED_AWAY)
        say(telling, "The workers on %s answer that they are busy, so it is being sent again.",
            subject);
    else if (task->state == TASK_BACKOFF)
        say(telling, "Attempt %d on %s failed (%s), and the next is in %s.", task->failures,
            subject, task->message, time_until(telling, run, task->wake_at_ns));
    else if (task->state == TASK_ACCEPTED)
        say(telling, "A worker on %s accepted it, and has not yet reported the outcome.", subject);
    else
        say(telling,
            "Attempt %d was sent on %s and is not answered yet; after %s more of silence it is "
            "sent again.",
            task->attempts, subject, time_until(telling, run, task->wake_at_ns));
}

static void tell_child(struct telling *telling, const struct task *task)
{
    const struct run *child = runner_any_run(telling->runner, task->child);
    telling->waiting_for = "child";
    if (!child) {
        say(telling, "Its child has yet to start.");
        return;
    }
    say(telling, "It waits for its child. ");
    if (++telling->generations < GENERATIONS_TOLD)
        tell_run(telling, child);
    else
        say(telling, "That is the run \"%s\".", child->instance_id);
}

static void tell_deadline(struct telling *telling, const struct task *task)
{
    int64_t deadline_ns = task_deadline(task);
    if (deadline_ns == NEVER)
        return;
    bool is_own = deadline_ns == task->deadline_at_ns;
    bool goes_on = is_own && task->state == TASK_AWAITING_SIGNAL && task_step(task)->otherwise.text;
    say(telling, "In %s %s deadline passes%s. ", time_until(telling, task->run, deadline_ns),
        is_own ? "its" : "the run's", goes_on ? ", and the run goes on without the signal" : "");
}

static const struct task *first_open_item(struct telling *telling, const struct batch *batch)
{
    size_t i = 0;
    while (!task_is_open(batch->items[i]))
        i++;
    say(telling,
        "Of its %zu items, %zu have ended and %zu are open; the first of those is item %zu. ",
        batch->count, batch->completed + batch->warned + batch->failed, batch->open, i);
    return batch->items[i];
}

static void tell_task(struct telling *telling, const struct task *task)
{
    tell_deadline(telling, task);
    if (task->state == TASK_GATHERING) {
        tell_task(telling, first_open_item(telling, task->batch));
    } else if (task->state == TASK_AWAITING_CHILD) {
        tell_child(telling, task);
    } else if (task->state == TASK_SLEEPING) {
        telling->waiting_for = task_waiting_for(task);
        say(telling, "It sleeps until %s, which is in %s.",
            sc_instant_text(task->wake_at_ns / SC_SECOND * SC_SECOND).text,
            sc_duration_rough(MAX(task->wake_at_ns - telling->runner->decision.now.wall_ns, 0))
                .text);
    } else if (task->state == TASK_AWAITING_SIGNAL) {
        telling->waiting_for = task_waiting_for(task);
        say(telling, "It waits for the signal %s, which engine-ctl signal sends.",
            task_step(task)->target);
    } else {
        tell_command(telling, task);
    }
}

/* ---- What a run waits for ---- */

static void tell_queued(struct telling *telling, const struct run *run)
{
    int64_t limit = run->definition->concurrency_limit;
    int64_t ahead = store_queued_ahead(telling->runner->db, run, AHEAD_COUNTED_MAX);
    telling->waiting_for = "concurrency";
    say(telling, "is queued: its type may have %" G_GINT64_FORMAT " run%s at once", limit,
        plural(limit));
    if (run->definition->concurrency_key)
        say(telling, " for the key \"%.200s\"", run->concurrency_key);
    say(telling, ", and has %" G_GINT64_FORMAT "; %s%" G_GINT64_FORMAT " queued will go before it.",
        gates_holders(telling->runner->gates, run), ahead == AHEAD_COUNTED_MAX ? "at least " : "",
        ahead);
}

static void tell_failure(struct telling *telling, const struct run *run)
{
    if (run->reason == SC_REASON_CANCELLED && run->cancelled)
        say(telling, "%s", run->message);
    else
        say(telling, "step %s failed with %s (%s)", run->failed_step,
            sc_word(&sc_reasons, (int)run->reason), run->message);
}

static void say_compensation(struct telling *telling, const struct task *task)
{
    if (!task_step(task))
        say(telling, "the terminal compensation");
    else if (task->key.item != NO_ITEM)
        say(telling, "the compensation of item %d of %s", task->key.item, task_name(task));
    else
        say(telling, "the compensation of %s", task_name(task));
}

static void tell_compensating(struct telling *telling, const struct run *run)
{
    say(telling, "is undoing its work, because ");
    tell_failure(telling, run);
    for (unsigned i = 0; i < run->tasks->len; i++) {
        const struct task *task = run->tasks->pdata[i];
        if (sc_run_is_open(task->child_status)) {
            say(telling, ". ");
            tell_child(telling, task);
            return;
        }
        if (task_is_open(task)) {
            say(telling, ". It is at ");
            say_compensation(telling, task);
            say(telling, ". ");
            tell_task(telling, task);
            return;
        }
    }
}

/* ---- How a run ended ---- */

static const char *const remedies[] = {
    [SC_REASON_STEP_FAILED] = "Mend the cause",
    [SC_REASON_NO_WORKER] = "Start a worker on the step's subject",
    [SC_REASON_NO_HEARTBEAT] = "See why the worker went silent",
    [SC_REASON_DEADLINE_EXCEEDED] = "See what took so long",
    [SC_REASON_INPUT_MISSING] =
        "The run's data does not change, so a retry would fail alike; start a new run",
    [SC_REASON_INVALID_ANSWER] = "Make the worker answer with JSON and a known outcome",
    [SC_REASON_PAYLOAD_TOO_LARGE] = "Make the worker answer with less, such as a key to the data",
    [SC_REASON_CANCELLED] = "See why its child was cancelled",
};

static void tell_given_up(struct telling *telling, const struct run *run)
{
    for (unsigned i = 0; i < run->tasks->len; i++) {
        const struct task *task = run->tasks->pdata[i];
        if (task_child_gave_up(task)) {
            say(telling,
                " Its child \"%s\" could not undo its own work. Mend the cause, or resolve that in "
                "the child; then use engine-ctl retry on this run.",
                store_instance_id(telling->runner->db, task->child, telling->arena));
            return;
        }
        if (task->key.undo && task->state == TASK_FAILED) {
            say(telling, " Then ");
            say_compensation(telling, task);
            say(telling,
                " gave up (%s). Mend the cause and use engine-ctl retry, which repeats only what "
                "gave up; or undo that by hand, and record it with engine-ctl resolve.",
                task->message);
            return;
        }
    }
    say(telling,
        " The child that gave up has been repaired since, and engine-ctl retry closes this run.");
}

static void tell_child_in_the_way(struct telling *telling, const struct run *run)
{
    const struct task *task = run_child_in_the_way(run);
    if (task)
        say(telling, " Before a retry, its child \"%s\" has to finish undoing.",
            store_instance_id(telling->runner->db, task->child, telling->arena));
}

static void tell_bad_end(struct telling *telling, const struct run *run)
{
    say(telling, "ended %s, because ", sc_word(&sc_run_statuses, (int)run->status));
    tell_failure(telling, run);
    say(telling, ".");
    if (run->status == SC_RUN_FAILED)
        say(telling,
            " Nothing was undone. %s%s engine-ctl resolve completes the step by hand, and "
            "engine-ctl cancel gives the run up.",
            remedies[run->reason],
            run->reason == SC_REASON_INPUT_MISSING
                ? ". Otherwise,"
                : ", and engine-ctl retry resumes it at that step. Otherwise,");
    else if (run->status == SC_RUN_COMPENSATION_FAILED)
        tell_given_up(telling, run);
    else
        say(telling, " Its undoing is over; to try again, start a new run.");
    if (run->status == SC_RUN_FAILED)
        tell_child_in_the_way(telling, run);
    for (int i = 0; i < run->chain.length; i++) {
        if (run_leaves_in_place(run, i))
            say(telling,
                " Step %s had warned or succeeded late, and was left in place: look at it.",
                run->chain.steps[i]->name);
    }
}

static void tell_good_end(struct telling *telling, const struct run *run)
{
    const struct task *warned = run_first_warned_step(run);
    say(telling, "completed");
    if (warned)
        say(telling, ", but step %s warned (%s)", task_name(warned), warned->message);
    say(telling, ". There is nothing to wait for.");
}

static void tell_run(struct telling *telling, const struct run *run)
{
    say(telling, "The run \"%s\" of %s ", run->instance_id, run->definition->type);
    if (run->status == SC_RUN_QUEUED) {
        tell_queued(telling, run);
    } else if (run->status == SC_RUN_IN_PROGRESS) {
        say(telling, "is at step %s. ", run->chain.steps[run->cursor]->name);
        tell_task(telling, run->steps[run->cursor]);
    } else if (run->status == SC_RUN_COMPENSATING) {
        tell_compensating(telling, run);
    } else {
        (sc_run_succeeded(run->status) ? tell_good_end : tell_bad_end)(telling, run);
    }
    if (sc_run_is_open(run->status) && run->pace->paused) {
        telling->waiting_for = "resume";
        say(telling,
            " The type %s is paused: nothing is sent, and no deadline runs, until engine-ctl "
            "resume.",
            run->definition->type);
    }
}

bool get_why(void *context, struct request *request)
{
    struct engine *engine = context;
    const struct run *run = read_run(engine, request);
    if (!run)
        return false;
    g_autoptr(GString) text = g_string_new("");
    struct telling telling = {engine->runner, &request->arena, text, NULL, 0};
    tell_run(&telling, run);
    sc_add_text(request->answer, "instance_id", run->instance_id);
    sc_add_text(request->answer, "status", sc_word(&sc_run_statuses, (int)run->status));
    sc_add_text(request->answer, "waiting_for", telling.waiting_for);
    sc_add_text(request->answer, "why", text->str);
    runner_settle(engine->runner);
    return true;
}
