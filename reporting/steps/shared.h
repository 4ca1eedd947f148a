/* shared.h: the work that steps do in pairs. */
#pragma once

#include "reporting/steps/step.h"

/* Reads `outputs`, the result of submit_compute, and finishes the input. Unless the results are
 * ignored, step->artifact is then one output with all the report's tables, which output_open()
 * reads. The result is {output}, and `outputs` too where that was joined from the workunits'. */
SC_MUST_CHECK bool step_take_output(struct step *step);

/* Fails unless the store holds it, so that no record names what is not there. */
SC_MUST_CHECK bool step_check_artifact(struct step *step, const char *key);
