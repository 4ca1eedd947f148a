/* collect_compute_results: loads the app's output into the instance's result tables. */
#include "reporting/results_store.h"
#include "reporting/steps/shared.h"

static bool record(struct step *step, struct db *db, void *stored)
{
    results_record(db, &step->instance, stored);
    return true;
}

bool collect_compute_results(struct step *step)
{
    if (!step_take_output(step))
        return false;
    g_autoptr(output_t) output =
        output_open(step->reporting->store, step->artifact.key, step->wanted, &step->error);
    struct stored_results stored;
    if (!output || !results_store(step, output, &stored))
        return false;
    g_autofree char *misfit =
        presentation_misfit(&step->definition.presentation, sc_span_of(stored.tables));
    if (misfit)
        step_warn(step, "%s", misfit);
    sc_add_text(step->result, "results", stored.artifact.key);
    return step_commit(step, record, &stored);
}
