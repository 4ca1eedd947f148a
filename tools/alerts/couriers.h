/* couriers.h: a thread for each webhook, which posts its notices one at a time, each until it is
 * taken. So a webhook that is slow or down holds up no other. */
#pragma once

#include "tools/alerts/role.h"

/* They begin with whatever an earlier process left. */
struct couriers *couriers_start(struct alerts *alerts);

/* There is a new notice for that webhook, which may be one that is not configured. */
void couriers_wake(struct couriers *couriers, const char *webhook);

/* Before service_stop(): lets each POST that is under way end, and records it, so that a clean stop
 * repeats none. The close comes after. Both accept NULL. */
void couriers_stop(struct couriers *couriers);
void couriers_close(struct couriers *couriers);
