/* alerts.h: the role that watches the others, and tells someone when a rule is breached. */
#pragma once

#include "engine/runtime/host.h"
#include "tools/alerts/webhook.h"

struct alerts;

/* Takes its files in the data folder, and uses no network. Borrows both until the close. */
struct alerts *alerts_open(struct host *host, const struct webhooks *webhooks,
                           struct sc_error *error);

/* Waits for the broker, and returns once it is serving on threads of its own. */
SC_MUST_CHECK bool alerts_start(struct alerts *alerts, struct sc_error *error);

/* Whether or not it has started. Accepts NULL. */
void alerts_close(struct alerts *alerts);
