/* diff_view.h: the answer of results.diff, with all of its changes, for people. */
#pragma once

#include "tools/ctl/table.h"

void print_diff(struct sc_span diff);
