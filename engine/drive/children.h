/* children.h: what goes on between a run and the runs that its `workflow` steps start. Both sides
 * change in one transaction, so neither needs a message or a recovery of its own. */
#pragma once

#include "engine/drive/runner.h"

void children_carry_out(struct runner *runner, struct order order);

/* A parent that is not in memory reads its children's statuses when it is loaded. */
void children_tell_parent(struct runner *runner, const struct run *child);
