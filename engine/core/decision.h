/* decision.h: the core's whole contact with the world. It does no I/O and reads no clock: its
 * driver says what time it is, gives it an event, and carries out what it finds here. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "engine/core/step_id.h"
#include "proto/vocabulary.h"

#define NEVER INT64_MAX

struct run;
struct task;

struct moment {
    int64_t clock_ns; /* the engine's clock, which stands still in an outage */
    int64_t wall_ns;  /* for sleeps, and for people to read */
};

/* A type's own clock, on which its runs are timed: the engine's, less the time it was paused. */
struct pace {
    bool paused;
    int64_t lag_ns;
    int64_t stopped_at_ns; /* what it reads while it is paused */
};

static inline int64_t pace_clock(const struct pace *pace, struct moment now)
{
    return pace->paused ? pace->stopped_at_ns : now.clock_ns - pace->lag_ns;
}

/* An entry of a run's history. A first send and a success need none: their tasks' rows tell. */
struct note {
    int64_t run;
    struct task_key key; /* WHOLE_RUN, or a task's */
    enum sc_event event;
    int64_t at_ns;
    char *message, *worker; /* may be NULL */
};
#define WHOLE_RUN ((struct task_key){-1, NO_ITEM, false})

/* What a task needs done about its child. The driver answers each with run_on_child(). */
enum order_kind { ORDER_START_CHILD, ORDER_CANCEL_CHILD, ORDER_RETRY_CHILD };
struct order {
    struct task *task;
    enum order_kind kind;
};

struct decision {
    struct moment now;
    int64_t last_stamp_ns;

    GQueue moved; /* tasks whose state or due time changed: look at each */
    GQueue orders;
    GPtrArray *unsaved_tasks; /* write these and the notes, */
    GArray *notes;
    GArray *endings;     /* count these (struct task_ending), */
    GQueue unsaved_runs; /* and then write these, whose status may have changed */
};

void decision_init(struct decision *decision);
void decision_release(struct decision *decision);

/* The wall clock, a nanosecond later at each call, so that a history has the order of its events.
 */
int64_t decision_stamp(struct decision *decision);

/* For the core. The first three list their subject once, however often they are called. */
void decide_moved(struct decision *decision, struct task *task);
void decide_save_task(struct decision *decision, struct task *task);
void decide_save_run(struct decision *decision, struct run *run);
void decide_order(struct decision *decision, struct task *task, enum order_kind kind);
void decide_ending(struct decision *decision, const struct task *task, int sign);

/* Takes `message`, which may be NULL. The note can be amended until the next. */
struct note *decide_note(struct decision *decision, int64_t run, struct task_key key,
                         enum sc_event event, char *message);

/* For the driver. Each takes the next of its list, and gives NULL or false at the end. */
struct task *decision_take_moved(struct decision *decision);
bool decision_take_order(struct decision *decision, struct order *order);
struct run *decision_take_unsaved_run(struct decision *decision);

/* Clears the unsaved tasks, the notes and the endings. */
void decision_tasks_saved(struct decision *decision);
