/* courier.h: the thread that works off waiting deliveries, one at a time. So an instance's files
 * can only be placed before those of the one that supersedes it, and never over them. */
#pragma once

#include "reporting/role.h"

struct courier;

/* Within a turn. */
struct courier *courier_start(struct reporting *reporting);

/* From any thread: there is a new delivery. */
void courier_wake(struct courier *courier);

/* After service_stop(). Accepts NULL. */
void courier_stop(struct courier *courier);
