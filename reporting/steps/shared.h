/* shared.h: the work that steps do in pairs. */
#pragma once

#include "reporting/steps/step.h"

/* For a package that is in step->artifact, and whose CSV files, if any, `tables` describe. The
 * result is {package, workunits}, where a workunit is a command for a compute node. */
void step_offer_package(struct step *step, const struct source *const *tables, size_t table_count);

/* Reads `outputs`, the result of submit_compute, and finishes the input. The result is {output}. */
SC_MUST_CHECK bool step_take_output(struct step *step);

/* Fails unless the store holds it, so that no record names what is not there. */
SC_MUST_CHECK bool step_check_artifact(struct step *step, const char *key);
