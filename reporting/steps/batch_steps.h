/* batch_steps.h: a step's view of its instance's computation (reporting/compute/batch.h). */
#pragma once

#include "reporting/compute/batch.h"
#include "reporting/steps/step.h"

#define PACKAGE_ARTIFACT "package"

/* It lasts as long as the step, and its warnings are the step's. */
struct compute_batch step_batch(struct step *step);

struct computed {
    struct sc_span prepared;    /* the result of the step that made the workunits; may be absent */
    const char *const *outputs; /* a key for each, up to a NULL */
};

/* Reads `outputs`, the result of submit_compute, and finishes the input. The step's result has
 * `outputs` too where they are to be joined. */
SC_MUST_CHECK bool step_read_outputs(struct step *step, struct computed *computed);

/* Makes it the step's artifact, and the result's `output`. */
void step_name_output(struct step *step, const char *key);
