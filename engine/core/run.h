/* run.h: a run of a workflow: it chooses which task is next, forwards and then in reverse.
 * Each event is a function, which changes the run and says so in the decision. */
#pragma once

#include "engine/core/chain.h"
#include "engine/core/task.h"

/* All of it is copied, but the definition, which must outlive the run. */
struct run_origin {
    const struct definition *definition;
    const char *instance_id;
    const char *nonce;
    struct sc_span request;
    struct sc_span labels;                    /* may be absent */
    const char *correlation_id, *traceparent; /* may be NULL */
    int priority;
    int64_t started_at_ns;
    int64_t parent; /* the id of the run whose task this one is, or 0 */
    struct task_key parent_task;
};

/* What the statistics know of a run. The name is interned. */
struct run_outline {
    enum sc_run_status status;
    enum sc_reason reason;
    const char *failed_step;
    int64_t ended_at_ns, retries;
};

struct run {
    int64_t id; /* the store's */
    const struct definition *definition;
    char *instance_id, *correlation_id, *traceparent;
    struct sc_span request, labels;
    struct chain chain;
    char *concurrency_key; /* NULL if its type has no limit */
    int64_t parent;
    struct task_key parent_task;
    int priority;
    GHashTable *signals; /* JSON by name; NULL for none */

    enum sc_run_status status;
    enum sc_reason reason; /* the first, until an operator's retry */
    char *failed_step, *message;
    int64_t started_at_ns, ended_at_ns;
    int64_t deadline_at_ns; /* on its type's clock */

    GPtrArray *tasks;    /* all that there are, in no order */
    struct task **steps; /* by place in the chain; NULL before a step's turn */
    struct task *terminal;

    int cursor;                /* every step before it has succeeded */
    struct task_key unwinding; /* nothing after it waits to be undone */
    size_t open_children;
    char nonce[NONCE_DIGITS + 1];
    bool cancelled, recovering, unsaved;

    /* The driver's. It sets the pace before any event. */
    struct run_outline stored; /* as its row has it */
    const struct pace *pace;
    size_t bytes; /* of memory, roughly */
    GList by_idleness;
};

/* Fails if the request selects no chain, or has no concurrency key. The caller frees the run. */
struct run *run_new(const struct run_origin *origin, struct sc_error *error);

/* Accepts NULL. */
void run_free(struct run *run);
typedef struct run run_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_t, run_free)

/* ---- Reading ---- */

/* It takes a pass over the tasks of a run that has ended. */
struct run_outline run_outline_of(const struct run *run);

/* NULL if the run has no such task yet. */
struct task *run_find_task(const struct run *run, struct task_key key);

/* NULL for the terminal compensation. */
const struct step *task_step(const struct task *task);

/* Whether it is a for_each step, and not one of its items. */
bool task_gathers(const struct task *task);

/* Its step's name, or this. */
#define TERMINAL_COMPENSATION "terminal_compensation"
const char *task_name(const struct task *task);

struct step_id_text task_id_text(const struct task *task);

/* Null unless the run has completed. */
struct sc_span run_result(const struct run *run);

/* Among those that it has passed; or NULL. */
const struct task *run_first_warned_step(const struct run *run);

/* Whether unwinding passed this step or one of its items by, although it had acted: it had
 * warned, or it succeeded only after the unwinding had begun. */
bool run_leaves_in_place(const struct run *run, int step);

/* ---- Loading: run_new(), then run_task() for each stored task, then run_loaded() ---- */

/* Finds or makes the task. NULL if the run cannot have it: an item or an undo needs its step, and a
 * for_each step the results before it. */
struct task *run_task(struct run *run, struct task_key key);
void run_loaded(struct run *run);
/* For a command that was open and has no row, which it would have had it not been sent. */
void task_presume_sent(struct task *task);

void task_set_child_status(struct task *task, enum sc_run_status status);

/* Copies both. It only keeps the signal: see run_on_signal(). */
void run_keep_signal(struct run *run, const char *name, struct sc_span value);

/* ---- Events ---- */

/* Starts a new run, or lets a queued one go on. */
void run_admit(struct run *run, struct decision *decision);

/* Goes on with a run that was loaded in progress or compensating. */
void run_recover(struct run *run, struct decision *decision);

/* The same, for one that was put aside while none of its commands was under way. It decides
 * nothing. */
void run_resume(struct run *run, const struct decision *decision);

/* The first signal of its name. */
void run_on_signal(struct run *run, const char *name, struct sc_span value,
                   struct decision *decision);

/* These can end a task, and so move the run on; task.h has the events that cannot. */
void run_on_timer(struct task *task, struct decision *decision);

/* The task's command could not be built, or its child not started. */
void run_on_unsendable(struct task *task, enum sc_reason reason, const char *message,
                       struct decision *decision);

/* The task has this child now, or the child's status has changed. */
void run_on_child(struct task *task, const struct run *child, struct decision *decision);

/* Of any task that sends commands. False if it made no difference. */
bool run_on_answer(struct task *task, const struct answer *answer, struct decision *decision);

/* ---- Operators. Each fails with `conflict` in a status that does not allow it. ---- */

bool run_cancel(struct run *run, const char *why, struct decision *decision,
                struct sc_error *error);
bool run_retry(struct run *run, struct decision *decision, struct sc_error *error);

/* Of a failed run: a task whose child has begun to undo and not finished; or NULL. */
const struct task *run_child_in_the_way(const struct run *run);

struct resolution {
    const char *step; /* as task_name() gives it */
    int item;         /* or NO_ITEM, for the whole step */
    struct sc_span result;
    const char *note;
};
SC_MUST_CHECK bool run_resolve(struct run *run, const struct resolution *resolution,
                               struct decision *decision, struct sc_error *error);

/* ---- Within the core ---- */

/* Of a pending command or child. */
void run_open_task(struct task *task, struct decision *decision);

/* Goes as far as it can without waiting. */
void run_go_forward(struct run *run, struct decision *decision);

/* The step is the run's cursor, and has failed. */
void run_take_reason(struct run *run, const struct task *step);

void run_end(struct run *run, enum sc_run_status status, struct decision *decision);

/* Has the search for the next undo begin at the last step. Its place is not stored. */
void run_unwind_from_top(struct run *run);

/* Turns a run that has its reason round. */
void run_unwind(struct run *run, struct decision *decision);

/* Cancels the task's child, if it has one that is failed, or open and not undoing yet. */
void run_cancel_child(struct task *task, struct decision *decision);

/* Opens the next compensation unless one is open or a child is, or ends the run. */
void run_go_back(struct run *run, struct decision *decision);
