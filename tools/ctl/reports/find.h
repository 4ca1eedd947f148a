/* find.h: the report instance that an operand means, and how it ended. */
#pragma once

#include "tools/ctl/ctl.h"

#define INSTANCE_EXPLAINED                                                                         \
    "INSTANCE is an instance's id, or a report's name for its newest instance."

/* The answer of instances.get for the first operand; absent on failure. */
struct sc_span find_instance(struct ctl *ctl, struct sc_error *error);

/* Tells the warnings, and fails unless the report has completed. */
SC_MUST_CHECK bool judge_report(struct ctl *ctl, struct sc_span report, struct sc_error *error);
