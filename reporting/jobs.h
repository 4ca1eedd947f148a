/* jobs.h: the scheduler's job for a scheduled definition, which is named "report:NAME". Only the
 * latest wish for a job is repeated. Call these within a turn. */
#pragma once

#include "reporting/definition.h"
#include "reporting/errands.h"

void job_put(struct reporting *reporting, const struct report_definition *definition);
void job_remove(struct reporting *reporting, const char *definition_name);

errand_listener jobs_hear_answer;
