/* task.h: one piece of a run, from its turn to its outcome. Steps, items and compensations are all
 * tasks; this machine knows nothing of what comes before or after them. A command goes:
 *
 *   pending -> ready -> sent -> completed | warned | failed
 *                ^        |
 *                +--------+-- silence, a lost link
 *                +--------+-- turned_away: no responder, or busy
 *                +--------+-- accepted, and then silence
 *                +--------+-- backoff: a failed answer, with attempts left
 *
 * Every other kind has one open state. A success ends a task from any open state, and so does its
 * deadline. */
#pragma once

#include "engine/core/decision.h"
#include "engine/core/definition.h"
#include "engine/core/step_id.h"

enum task_state {
    TASK_PENDING, /* its turn has not come */
    TASK_READY,   /* wants to be sent, when its subject's window has room */
    TASK_SENT,
    TASK_TURNED_AWAY,
    TASK_ACCEPTED,
    TASK_BACKOFF,
    TASK_GATHERING, /* a for_each step, which sends nothing itself */
    TASK_SLEEPING,
    TASK_AWAITING_SIGNAL,
    TASK_AWAITING_CHILD,
    TASK_COMPLETED,
    TASK_WARNED,
    TASK_SKIPPED,
    TASK_FAILED,
};
extern const struct sc_vocabulary task_states;

/* The run owns its tasks, and a task its text. */
struct task {
    struct run *run;
    struct task_key key;
    const struct policy *policy;
    struct batch *batch; /* of a for_each step that has found its array */
    struct task *undo;   /* once there is one */

    /* Stored. */
    enum task_state state;
    int attempts;          /* the attempt that was last sent */
    int failures;          /* failed answers; the current attempt is the one after */
    int failures_forgiven; /* those before an operator's retry, which spend no budget */
    int doubts;            /* deliveries of this attempt that nobody turned away or failed */
    bool tainted;          /* it may have acted: a worker said so, or answered unusably or late */
    bool succeeded_late, found_no_worker;
    int64_t deadline_at_ns;             /* on its type's clock */
    int64_t wake_at_ns;                 /* likewise, but a sleep's is on the wall clock */
    int64_t started_at_ns, ended_at_ns; /* on the wall clock; 0 for not yet */
    enum sc_reason reason;
    char *message; /* the warning, the failure, or while open the last failed attempt's */
    struct sc_span result;
    char *log;     /* JSON objects with commas between */
    char *worker;  /* that answered the latest send, if it gave its name */
    int64_t child; /* the id of its latest child run, or 0 */

    /* Not stored. */
    int64_t opened_at_ns, alive_at_ns;
    int64_t sent_at_ns; /* the latest send, on the wall clock */
    int silences, rebuffs, notes;
    enum sc_event rebuff; /* while it is turned away again and again, which is noted once */
    enum sc_run_status child_status;
    bool has_row, unsaved;
    GList moved;
    struct flight *flight; /* the dispatcher's */
};

enum answer_kind {
    ANSWER_COMPLETED,
    ANSWER_WARNED,
    ANSWER_FAILED,
    ANSWER_ACCEPTED,
    ANSWER_BUSY,
    ANSWER_NO_RESPONDER,
    ANSWER_UNUSABLE,
};

/* Its text is borrowed. */
struct answer {
    enum answer_kind kind;
    int attempt;           /* 0: the current one */
    struct sc_span result; /* absent: null */
    const char *message, *worker;
    struct sc_span log;    /* an array, or absent */
    bool never_retry;      /* of a failure */
    bool may_have_acted;   /* though it is `failed` or `busy` */
    enum sc_reason reason; /* why it is unusable */
};

static inline bool answer_is_success(const struct answer *answer)
{
    return answer->kind == ANSWER_COMPLETED || answer->kind == ANSWER_WARNED;
}

/* Of an answer that no longer counts. A worker may give one twice, as a reply and as an event. */
static inline bool answer_is_news(const struct answer *answer, const char *last_worker)
{
    return answer->kind != ANSWER_NO_RESPONDER &&
           (!answer->worker || g_strcmp0(answer->worker, last_worker) != 0);
}

/* For a history. The caller frees it. */
char *answer_describe(const struct answer *answer);

static inline bool task_is_open(const struct task *task)
{
    return task && task->state != TASK_PENDING && task->state < TASK_COMPLETED;
}

static inline bool task_has_ended(const struct task *task)
{
    return task && task->state >= TASK_COMPLETED;
}

/* Whether the run may go past it; if so it has a result. */
static inline bool task_succeeded(const struct task *task)
{
    return task_has_ended(task) && task->state != TASK_FAILED;
}

/* Whether it is open, and a worker's answer can end it. */
static inline bool task_awaits_worker(const struct task *task)
{
    return task_is_open(task) && task->state < TASK_GATHERING;
}

/* Its child could not undo all of its work, so neither has its run. */
static inline bool task_child_gave_up(const struct task *task)
{
    return task->child_status == SC_RUN_COMPENSATION_FAILED && !task_succeeded(task);
}

static inline bool task_may_have_acted(const struct task *task)
{
    return task->doubts > 0 || task->tainted || sc_run_succeeded(task->child_status);
}

static inline int task_retries(const struct task *task)
{
    return MAX(task->attempts - 1, 0);
}

enum sc_step_status task_status(const struct task *task);

/* A task as it was when it ended, or just before an operator reopened it: then `sign` is -1. Its
 * pointers to text are stale. */
struct task_ending {
    struct task task;
    int sign;
};

/* Whether all that matters of it is in its row, until its timer or a message: no answer is awaited
 * but perhaps an event, and no heartbeat. */
static inline bool task_is_at_rest(const struct task *task)
{
    return task->has_row && task->state != TASK_SENT && task->state != TASK_TURNED_AWAY &&
           !(task->state == TASK_ACCEPTED && task->policy->heartbeat_ns > 0);
}

/* When it next needs run_on_timer(), on its type's clock and on the wall clock; perhaps NEVER. */
int64_t task_due(const struct task *task);
int64_t task_wall_due(const struct task *task);

/* The earlier of its own deadline and its run's, if that applies. */
int64_t task_deadline(const struct task *task);

/* A success counts from any attempt, and any other answer only from the current one. */
bool task_counts_answer(const struct task *task, const struct answer *answer);

/* The silence that the next send allows. */
int64_t task_silence_allowed(const struct task *task);

/* ---- Events that cannot end a task, for drivers ---- */

void task_on_sent(struct task *task, struct decision *decision);
void task_on_heartbeat(struct task *task, struct decision *decision);

/* The engine restarted or lost its broker, so an unanswered command may be lost. */
void task_on_outage(struct task *task, struct decision *decision);

/* Gives it a row, if it has none, and has the driver look at it again. */
void task_record(struct task *task, struct decision *decision);

/* Has a task that has no child yet order one again, as soon as its clock has moved on. */
void task_put_child_off(struct task *task, struct decision *decision);

/* ---- For the run machine, which must see whether the task ended ---- */

/* Makes a pending command ready; or begins a wait of another kind, whose deadline runs from now. */
void task_open(struct task *task, enum task_state state, struct decision *decision);
void task_on_timer(struct task *task, struct decision *decision);

/* False if the answer made no difference. */
bool task_on_answer(struct task *task, const struct answer *answer, struct decision *decision);

/* These take `message` and the text of `result`, which come from g_malloc(). A success with a
 * message is one with warnings. */
void task_succeed(struct task *task, struct sc_span result, char *message,
                  struct decision *decision);
void task_fail(struct task *task, enum sc_reason reason, char *message, struct decision *decision);

void task_skip(struct task *task, struct decision *decision);

/* Makes a failed task pending again, with a fresh budget and the same id. */
void task_forgive(struct task *task, struct decision *decision);

void task_enter(struct task *task, enum task_state state, struct decision *decision);

/* For an answer that no longer counts. */
void task_note_late(struct task *task, const struct answer *answer, struct decision *decision);
