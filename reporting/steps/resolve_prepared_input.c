/* resolve_prepared_input: checks a package that someone else made, and answers as
 * prepare_ore_package does, so that the steps after it cannot tell the two apart. */
#include "reporting/compute/package.h"
#include "reporting/steps/shared.h"

bool resolve_prepared_input(struct step *step)
{
    const struct report_definition *definition = &step->definition;
    if (!sc_reader_finish(&step->input))
        return false;
    if (!definition->prepared_input)
        return sc_fail(&step->error, SC_CODE_INVALID, "the definition has no prepared_input");
    if (!package_adopt(step->reporting->store, step->reporting->sources_dir,
                       definition->prepared_input, step->instance.as_of, step->wanted,
                       &step->artifact, &step->error))
        return false;
    const struct source *tables[] = {definition->trades, definition->market_data};
    step_offer_package(step, tables, G_N_ELEMENTS(tables));
    return step_commit(step, NULL, NULL);
}
