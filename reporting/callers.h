/* callers.h: steps of other workflows that have triggered a report, and wait for its outcome.
 * Call these within a turn. */
#pragma once

#include "reporting/errands.h"
#include "reporting/instance.h"

struct caller {
    int64_t attempt; /* 0 where the trigger is no step */
    const char *run; /* may be NULL */
};

/* The step's id is the instance's key. If the instance has ended, the step is told now. */
void caller_add(struct reporting *reporting, const struct instance *instance, struct caller caller);

/* Whether the step has learnt that the instance did not complete, and is trying again. Otherwise
 * its command is a mere repeat. */
bool caller_retries(struct db *db, const struct instance *instance, struct caller caller);

/* Completes the step that waits for an instance that has ended, if there is one. */
void caller_tell(struct reporting *reporting, const struct instance *instance);

/* The role's `pulse` timer: sends a heartbeat for each step that waits, and sets itself again while
 * there is one. An instance whose step's run turns out to have been given up is cancelled. */
void callers_pulse(void *context);

errand_listener callers_hear_answer, callers_hear_pulse, callers_hear_run;
