/* ui.h: the verb that leads to the dashboard. */
#pragma once

#include "tools/ctl/ctl.h"

SC_MUST_CHECK bool ui(struct ctl *ctl, struct sc_error *error);
