/* gather_trades: reads the trades into a typed artifact. */
#include "reporting/steps/gather_sources.h"

bool gather_trades(struct step *step)
{
    if (!sc_reader_finish(&step->input))
        return false;
    if (!step->definition.trades)
        return sc_fail(&step->error, SC_CODE_INVALID, "the definition has no trades");
    struct gathered gathered;
    return gather_sources(step, &step->definition.trades, 1, &gathered) &&
           step_commit(step, NULL, NULL);
}
