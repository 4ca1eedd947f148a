/* prepare_ore_package: packs a bundle's tables as the tar.gz that a compute node unpacks. */
#include "reporting/compute/package.h"
#include "reporting/steps/shared.h"

bool prepare_ore_package(struct step *step)
{
    struct package_table tables[] = {{.name = "trades"}, {.name = "market_data"}};
    tables[0].key = sc_read_text(&step->input, tables[0].name, SC_REQUIRED, artifact_key_fault);
    tables[1].key = sc_read_text(&step->input, tables[1].name, SC_OPTIONAL, artifact_key_fault);
    if (!sc_reader_finish(&step->input) ||
        !package_write(step->reporting->store, tables, tables[1].key ? 2 : 1, step->wanted,
                       &step->artifact, &step->error))
        return false;
    step_offer_package(step, NULL, 0);
    return step_commit(step, NULL, NULL);
}
