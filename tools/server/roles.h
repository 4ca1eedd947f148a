/* roles.h: the roles that one process runs. A zeroed set has none open. */
#pragma once

#include "tools/server/options.h"

struct roles {
    struct engine *engine;
    struct reporting *reporting;
    struct scheduler *scheduler;
    struct compute *compute;
    struct alerts *alerts;
    struct dashboard *dashboard;
};

/* Takes their files, and uses no network. Borrows the host and the options until the close. */
SC_MUST_CHECK bool roles_open(struct roles *roles, struct host *host, const struct options *options,
                              struct sc_error *error);

/* Waits for the broker, and returns once all are serving. */
SC_MUST_CHECK bool roles_start(struct roles *roles, struct sc_error *error);

/* However far the other two came. */
void roles_close(struct roles *roles);
