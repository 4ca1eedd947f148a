/* finalise: closes the instance. */
#include "reporting/lifecycle.h"
#include "reporting/steps/step.h"

static bool close_instance(struct step *step, struct db *db G_GNUC_UNUSED,
                           void *argument G_GNUC_UNUSED)
{
    struct instance *instance = &step->instance;
    lifecycle_complete(step->reporting, instance);
    if (!sc_report_succeeded(instance->state))
        return sc_fail(&step->error, SC_CODE_CONFLICT, "the report instance %s has no results",
                       instance->id);
    sc_add_text(step->result, "report_instance_id", instance->id);
    sc_add_text(step->result, "state", sc_word(&sc_report_states, (int)instance->state));
    return true;
}

bool finalise(struct step *step)
{
    return sc_reader_finish(&step->input) && step_commit(step, close_instance, NULL);
}
