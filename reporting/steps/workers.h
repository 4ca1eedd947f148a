/* workers.h: serves the steps of report_execution with libstepchain, as any user's worker would. */
#pragma once

#include "reporting/role.h"

struct step_workers;

/* Waits for the broker. The role's service must be running, and stay so until the stop. */
struct step_workers *step_workers_start(struct reporting *reporting, struct sc_error *error);

/* Waits for the steps that are under way, which are told to give up. Accepts NULL. */
void step_workers_stop(struct step_workers *workers);
