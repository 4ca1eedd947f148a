/* stand_in.h: answers for the roles while they are closed for want of a disk. It writes nothing.
 *
 * Requests get `unavailable`. What the catch stream also takes goes to host->missed, since a
 * broker on the same disk cannot keep it, and one on another would have a refused start run. */
#pragma once

#include "tools/server/options.h"

struct stand_in;

/* Waits for the broker, and claims the roles as they would. Borrows the host until the close. */
struct stand_in *stand_in_open(struct host *host, const struct options *options,
                               struct sc_error *error);

/* Accepts NULL. */
void stand_in_close(struct stand_in *stand_in);
