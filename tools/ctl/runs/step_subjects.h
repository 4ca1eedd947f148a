/* step_subjects.h: the subjects to which the newest definitions send commands. */
#pragma once

#include "tools/ctl/ctl.h"

/* From each subject, in order, to the first type that uses it; or NULL. The caller releases the
 * tree, and ctl's arena owns its text. */
GTree *step_subjects(struct ctl *ctl, struct sc_error *error);
