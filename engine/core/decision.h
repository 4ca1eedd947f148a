/* decision.h: the core's whole contact with the world. It does no I/O and reads no clock: its
 * driver says what time it is, gives it an event, and carries out what it finds here. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/vocabulary.h"

#define NEVER INT64_MAX

struct run;
struct task;

struct moment {
    int64_t clock_ns; /* the engine's clock, which stands still in an outage: for all timing */
    int64_t wall_ns;  /* only for people to read */
};

/* What a run's history tells that its steps' last states do not. */
enum happening {
    HAPPENING_ATTEMPT_FAILED,
    HAPPENING_LATE_SUCCESS,
    HAPPENING_CANCELLED,
    HAPPENING_RETRIED,
};
extern const struct sc_vocabulary happenings;

struct note {
    const struct run *run;
    const struct task *task; /* NULL for the run as a whole */
    enum happening happening;
    char *message; /* may be NULL */
};

struct decision {
    struct moment now;
    GQueue moved;             /* tasks whose state or due time changed: look at each */
    GPtrArray *unsaved_tasks; /* write these, */
    GPtrArray *unsaved_runs;  /* and these; one that is no longer open has just ended */
    GArray *notes;
};

void decision_init(struct decision *decision);
void decision_release(struct decision *decision);

/* For the core. Each lists its subject once, however often it is called. */
void decide_moved(struct decision *decision, struct task *task);
void decide_save_task(struct decision *decision, struct task *task);
void decide_save_run(struct decision *decision, struct run *run);

/* Takes the note's message. */
void decide_note(struct decision *decision, struct note note);

/* For the driver: the next moved task, or NULL; and, once all is written, a clean slate. */
struct task *decision_take_moved(struct decision *decision);
void decision_saved(struct decision *decision);
