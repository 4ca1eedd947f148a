/* callers.h: steps of other workflows that have triggered a report, and wait for its outcome.
 * Call these within a turn. */
#pragma once

#include "reporting/errands.h"
#include "reporting/instance.h"

/* The step's id is the instance's key. If the instance has ended, the step is told now. */
void caller_add(struct reporting *reporting, const struct instance *instance, int64_t attempt);

/* Completes the step that waits for an instance that has ended, if there is one. */
void caller_tell(struct reporting *reporting, const struct instance *instance);

errand_listener callers_hear_answer;
