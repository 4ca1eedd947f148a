/* failures.h: the verb that answers "what broke last night?". */
#pragma once

#include "tools/ctl/ctl.h"

SC_MUST_CHECK bool show_failures(struct ctl *ctl, struct sc_error *error);

/* Takes what the verb prints as JSON; doc/statistics.org has its members. */
void print_failures(struct sc_span findings);
