/* report_view.h: a report instance, as reporting's instances.get gives it, for people. */
#pragma once

#include "tools/ctl/table.h"

extern const struct column report_list_columns[], report_input_columns[];

/* `run` is its workflow run, and may be absent. */
void print_report(struct sc_span report, struct sc_span run);

/* One line: which report it is, and how it ended. */
void print_report_heading(struct sc_span report);

cell_format as_report_failure;
