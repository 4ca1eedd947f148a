/* router.h: nodes may have different apps, yet the engine sends every workunit to one subject. So
 * whichever node hears a command passes it on, as it is, to the subject of its app. */
#pragma once

#include "engine/runtime/host.h"

struct router;

/* `apps` are the names of this node's own, up to a NULL, which are served already. They are
 * borrowed until the close. */
struct router *router_open(struct host *host, const char *const *apps, int slots,
                           struct sc_error *error);

/* Accepts NULL. */
void router_close(struct router *router);
