/* runs.h: an instance's run in the engine: starting it, and learning how it ended. The run has the
 * instance's id. Call these within a turn. */
#pragma once

#include "reporting/errands.h"
#include "reporting/instance.h"

/* Puts the report_execution workflow. Starts wait for its answer. */
void runs_define_workflow(struct reporting *reporting);

/* For a pending instance. */
void run_start(struct reporting *reporting, const struct instance *instance);

/* For an instance that is pending or running. A run that slips through fails at its next step. */
void run_call_off(struct reporting *reporting, const struct instance *instance);

/* The role's `reconcile` timer: asks after the run of every running instance, and sets itself
 * again. An instance whose run has ended ends likewise, and a run that the engine does not know is
 * started again. */
void runs_reconcile(void *context);

/* The terminal compensation. */
request_handler runs_hear_failure;

errand_listener runs_hear_definition, runs_hear_start, runs_hear_last_start, runs_hear_check;
