/* role.h: the state of the alerts role, which is the context of its handlers. */
#pragma once

#include "engine/runtime/outbox.h"
#include "tools/alerts/webhook.h"

struct alerts {
    struct host *host;
    const struct webhooks *webhooks;
    struct service *service;

    /* From the start on. */
    struct watch *watch;
    struct couriers *couriers;
    struct db *db;         /* only within a turn */
    struct outbox *outbox; /* likewise */
};
