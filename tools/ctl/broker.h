/* broker.h: which broker is meant, and a connection to it that is made again when it breaks. */
#pragma once

#include "proto/client/link.h"
#include "proto/client/permits.h"

struct broker {
    char *data_dir;          /* whose private broker this is, or NULL */
    char *url;               /* with its secret; for a private broker, as last read */
    struct sc_access access; /* the caller's to set, unless the broker is a private one */
    natsConnection *nats;
    struct sc_inbox inbox_prefix; /* of that connection */
    const char *notices_subject;  /* the caller's to set; may be NULL */
    natsSubscription *notices;
};

/* The first of: `nats_url`, the private broker in `data_dir`, $NATS_URL, the private broker in the
 * default folder. With `data_dir`, a $NATS_URL of another private broker does not count. Either
 * argument may be NULL. Uses no network. */
void broker_choose(struct broker *broker, const char *nats_url, const char *data_dir);

/* Makes one attempt, unless it is connected, and subscribes to the notices. Fails with
 * `unavailable` where a later attempt may do better. */
SC_MUST_CHECK bool broker_reach(struct broker *broker, struct sc_error *error);

void broker_release(struct broker *broker);
