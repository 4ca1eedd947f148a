/* history.h: what has happened to the run that is the first operand. */
#pragma once

#include "tools/ctl/ctl.h"

SC_MUST_CHECK bool print_history(struct ctl *ctl, struct sc_error *error);

/* A line for each event, past and coming, until the run ends. Fails unless it completed. */
SC_MUST_CHECK bool follow_history(struct ctl *ctl, struct sc_error *error);
