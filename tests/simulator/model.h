/* model.h: what the contract allows. It shares no code with the engine, and knows only the plans,
 * and what each committed turn heard and sent. */
#pragma once

#include "tests/simulator/packet.h"
#include "tests/simulator/plan.h"

/* A step, an item, or the undoing of one. */
struct known_task {
    const char *id; /* NULL until a command has been sent */
    struct known_run *run;

    /* Of its latest attempt. */
    int attempt, sends, published, rebuffs;
    bool was_failed;

    int failures;
    int64_t first_sent_clock_ns;
    int64_t
        settled_at_ns; /* when each send had last been rebuffed or failed; 0 while one has not */
    bool is_doubted;   /* its latest attempt was accepted or garbled */
    int first_result;  /* 0 until a success has been heard */
    int64_t succeeded_at_ns;
};

enum { WHOLE = ITEMS /* as an index among the items: the step itself */ };

struct known_run {
    const char *id;
    const struct plan *plan;
    struct known_run *family; /* the run that was started, for itself and its children */
    struct known_task tasks[STEPS_MAX][ITEMS + 1], undos[STEPS_MAX][ITEMS + 1], terminal;

    int request_number;             /* -1 until its start has been heard */
    int signal;                     /* the first one's value, or 0 */
    const char *results[STEPS_MAX]; /* as later commands have shown them */
    int last_undone;                /* its place; INT_MAX before the first */
    bool holds_place, was_cancelled;
    bool was_repaired;  /* by a retry or a resolve; set on the family */
    struct sc_span end; /* the latest notice */
    struct sc_span result;
};

void model_begin(const struct plan *parent, const struct plan *child);
void model_end(void);

/* `answer` is the engine's, or absent. */
void model_hear(struct packet *packet, struct sc_span answer);
void model_see_command(const struct command *command, bool is_published);
void model_see_end(struct sc_span notice);

/* Within one commit, a child's notice may come after its parent's next command. So these come first
 * and last in each. */
void model_foresee_end(struct sc_span notice);
void model_see_commit(void);

/* The engine has begun or ceased to be able to hear. */
void model_see_hearing(bool can_hear);

const char *model_any_run(void);

/* ---- For the audit ---- */

/* Made when first asked for. */
struct known_run *model_run(const char *id);

/* Of struct known_run. */
const GPtrArray *model_runs(void);

/* The time in which the engine could hear, and the plan was not paused, by then on the wall clock.
 */
int64_t model_clock_at(const struct plan *plan, int64_t wall_ns);

/* That a step which the run has passed may have this result. */
void model_check_result(struct known_run *run, int step, struct sc_span result);
