/* find.h: the report instance that an operand means, and how it ended. */
#pragma once

#include "tools/ctl/ctl.h"

/* Of a report's instances, the one that its name stands for. */
enum name_means { NEWEST_INSTANCE, CURRENT_INSTANCE };

/* The answer of instances.get for the first operand; absent on failure. */
struct sc_span find_instance(struct ctl *ctl, enum name_means means, struct sc_error *error);

/* An id, or NAME@DATE for the current instance of that date. NULL on failure. */
const char *instance_meant(struct ctl *ctl, const char *operand, struct sc_error *error);

/* Tells the warnings, and fails unless the report has completed. */
SC_MUST_CHECK bool judge_report(struct ctl *ctl, struct sc_span report, struct sc_error *error);
