/* prepare_ore_package: packs a bundle's tables, for each workunit, in the form that the app reads.
 */
#include "reporting/steps/batch_steps.h"
#include "reporting/steps/gather_sources.h"

bool prepare_ore_package(struct step *step)
{
    struct sc_span tables = sc_read_value(&step->input, "tables", SC_REQUIRED, SC_JSON_OBJECT);
    struct compute_batch batch = step_batch(step);
    step->artifact_name = PACKAGE_ARTIFACT;
    return sc_reader_finish(&step->input) &&
           (batch_prepare(&batch, tables, &step->artifact, &step->error) ||
            gather_wait_for_writer(step)) &&
           step_commit(step, NULL, NULL);
}
