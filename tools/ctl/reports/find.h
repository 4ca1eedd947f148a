/* find.h: the report instance that an operand means, and how it ended. */
#pragma once

#include "tools/ctl/ctl.h"

/* Of a report's instances, the one that its name stands for. */
enum name_means { NEWEST_INSTANCE, CURRENT_INSTANCE, ONLY_OPEN_INSTANCE };

#define INSTANCE_EXPLAINED                                                                         \
    "INSTANCE is an id, NAME@DATE for a report's current instance of that date, or NAME",          \
        "for that of the date that it was last triggered for."

/* The id for an operand that is one, or is NAME, NAME@DATE or NAME with --as-of. NULL on failure.
 */
const char *instance_meant(struct ctl *ctl, const char *operand, enum name_means means,
                           struct sc_error *error);

/* The answer of instances.get for the first operand; absent on failure. */
struct sc_span find_instance(struct ctl *ctl, enum name_means means, struct sc_error *error);

/* Tells the warnings, and fails unless the report has completed. */
SC_MUST_CHECK bool judge_report(struct ctl *ctl, struct sc_span report, struct sc_error *error);
