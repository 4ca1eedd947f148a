/* ignore_compute_results: records where the app's output is, and loads none of it. */
#include "reporting/steps/batch_steps.h"

bool ignore_compute_results(struct step *step)
{
    struct computed computed;
    if (!step_read_outputs(step, &computed))
        return false;
    step_name_output(step, computed.outputs[0]);
    return step_commit(step, NULL, NULL);
}
