/* feed.h: a line for each run that starts or ends. */
#pragma once

#include "tools/ctl/ctl.h"

/* Of one type, or of all for NULL, until an interrupt or the --timeout. */
SC_MUST_CHECK bool follow_feed(struct ctl *ctl, const char *type, struct sc_error *error);
