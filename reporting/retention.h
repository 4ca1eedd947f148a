/* retention.h: removes instances that have been kept long enough, and the artifacts that nothing
 * names. It has a thread of its own, and asks little of any one turn.
 *
 * An artifact is named by a step's record or by a definition's prepared_input. One that is not
 * named yet is spared by its age: whatever an open instance has made is younger than the instance.
 */
#pragma once

#include "reporting/role.h"

struct retention;

/* An instance is kept for that long after its end, or with 0 for ever. The role's service must be
 * running. */
struct retention *retention_start(struct reporting *reporting, int64_t keep_ns);

/* Accepts NULL. */
void retention_stop(struct retention *retention);
