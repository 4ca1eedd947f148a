/* ignore_compute_results: records where the app's output is, and loads none of it. */
#include "reporting/steps/shared.h"

bool ignore_compute_results(struct step *step)
{
    return step_take_output(step) && step_check_artifact(step, step->artifact.key) &&
           step_commit(step, NULL, NULL);
}
