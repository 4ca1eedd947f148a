/* shared.h: the work that steps do in pairs. */
#pragma once

#include "reporting/steps/step.h"

struct computed {
    struct sc_span prepared;    /* the result of the step that made the workunits; may be absent */
    const char *const *outputs; /* a key for each, up to a NULL */
};

/* Reads `outputs`, the result of submit_compute, and finishes the input. The step's result has
 * `outputs` too where they are to be joined. */
SC_MUST_CHECK bool step_read_outputs(struct step *step, struct computed *computed);

/* Makes it the step's artifact, and the result's `output`. */
void step_name_output(struct step *step, const char *key);

/* Fails unless the store holds it, so that no record names what is not there. */
SC_MUST_CHECK bool step_check_artifact(struct step *step, const char *key);
