/* backup.h: the verbs that copy a data folder to the first operand, and back from it. */
#pragma once

#include "tools/ctl/ctl.h"

SC_MUST_CHECK bool back_up(struct ctl *ctl, struct sc_error *error);
SC_MUST_CHECK bool restore(struct ctl *ctl, struct sc_error *error);
