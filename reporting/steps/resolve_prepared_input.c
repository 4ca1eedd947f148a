/* resolve_prepared_input: checks a package that someone else made, and answers as
 * prepare_ore_package does, so that the steps after it cannot tell the two apart. */
#include "reporting/steps/batch_steps.h"
#include "reporting/steps/gather_sources.h"

bool resolve_prepared_input(struct step *step)
{
    const char *name = step->definition.prepared_input;
    if (!sc_reader_finish(&step->input))
        return false;
    if (!name)
        return sc_fail(&step->error, SC_CODE_INVALID, "the definition has no prepared_input");
    struct compute_batch batch = step_batch(step);
    step->artifact_name = PACKAGE_ARTIFACT;
    return (batch_adopt(&batch, name, &step->artifact, &step->error) ||
            gather_wait_for_writer(step)) &&
           step_commit(step, NULL, NULL);
}
