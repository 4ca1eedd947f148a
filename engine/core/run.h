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
    const char *correlation_id, *traceparent; /* may be NULL */
    int64_t started_at_ns;
};

struct run {
    int64_t id; /* the store's */
    const struct definition *definition;
    char nonce[NONCE_DIGITS + 1];
    char *instance_id, *correlation_id, *traceparent;
    struct sc_span request;
    struct chain chain;

    enum sc_run_status status;
    enum sc_reason reason; /* the first, until an operator's retry */
    char *failed_step, *message;
    bool cancelled;
    int64_t started_at_ns, ended_at_ns;

    GPtrArray *tasks;    /* all that there are, in no order */
    struct task **steps; /* by place in the chain; NULL before a step's turn */
    struct task *terminal;

    int cursor;                /* every step before it has succeeded */
    struct task_key unwinding; /* nothing after it waits to be undone */
    bool recovering;
    bool unsaved;
};

/* Fails if the request selects no chain. The caller frees the run. */
struct run *run_new(const struct run_origin *origin, struct sc_error *error);

/* Accepts NULL. */
void run_free(struct run *run);
typedef struct run run_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_t, run_free)

/* ---- Reading ---- */

/* NULL if the run has no such task yet. */
struct task *run_find_task(const struct run *run, struct task_key key);

/* NULL for the terminal compensation. */
const struct step *task_step(const struct task *task);

/* Its step's name, or "terminal_compensation". */
const char *task_name(const struct task *task);

struct step_id_text run_step_id_text(const struct run *run, struct task_key key);
struct step_id_text task_id_text(const struct task *task);

/* Null unless the run has completed. */
struct sc_span run_result(const struct run *run);

/* Whether unwinding passed this step or one of its items by, because it had warned. */
bool run_leaves_in_place(const struct run *run, int step);

/* ---- Loading: run_new(), then run_task() for each stored task, then run_loaded() ---- */

/* Finds or makes the task. NULL if the run cannot have it: an item or an undo needs its step, and a
 * for_each step the results before it. */
struct task *run_task(struct run *run, struct task_key key);
void run_loaded(struct run *run);

/* ---- Events ---- */

/* Opens the next step unless one is open, or ends the run. This is how a new run starts. */
void run_go_forward(struct run *run, struct decision *decision);

/* Goes on with an open run that was loaded. */
void run_recover(struct run *run, struct decision *decision);

/* Both fail with `conflict` in a status that does not allow them. */
SC_MUST_CHECK bool run_cancel(struct run *run, struct decision *decision, struct sc_error *error);
SC_MUST_CHECK bool run_retry(struct run *run, struct decision *decision, struct sc_error *error);

/* These three can end a task, and so move the run on; task.h has the events that cannot. */
void run_on_unsendable(struct task *task, enum sc_reason reason, const char *message,
                       struct decision *decision);
void run_on_timer(struct task *task, struct decision *decision);

/* Of any task that sends commands. False if it made no difference. */
bool run_on_answer(struct task *task, const struct answer *answer, struct decision *decision);

/* ---- Within the core ---- */

void run_open_task(struct task *task, struct decision *decision);
void run_end(struct run *run, enum sc_run_status status, struct decision *decision);

/* Opens the next compensation unless one is open, or ends the run. */
void run_go_back(struct run *run, struct decision *decision);

/* Turns a run that has its reason round. */
void run_unwind(struct run *run, struct decision *decision);
