/* gather_trades: reads the trades into a typed artifact. */
#include "reporting/steps/shared.h"

bool gather_trades(struct step *step)
{
    if (!sc_reader_finish(&step->input))
        return false;
    if (!step->definition.trades)
        return sc_fail(&step->error, SC_CODE_INVALID, "the definition has no trades");
    struct gathered gathered;
    return step_gather(step, step->definition.trades, &gathered) && step_commit(step, NULL, NULL);
}
