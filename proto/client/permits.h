/* permits.h: a broker tells of a permissions violation apart from the call that caused it, which
 * would wait for nothing. These tie the two together. Not installed. */
#pragma once

#include "proto/client/access.h"
#include "proto/span.h"

/* False, with `invalid`, if the broker's latest complaint is that this user may not use the
 * subject; for NULL, any subject. It lasts until the next complaint or reconnection. */
SC_MUST_CHECK bool sc_permits(natsConnection *nats, const char *subject, struct sc_error *error);

/* The same, for a subscription that has just been made: it waits for the broker's verdict. */
SC_MUST_CHECK bool sc_permits_subscription(natsConnection *nats, const char *subject,
                                           struct sc_error *error);

/* Whether replies can come at all. */
SC_MUST_CHECK bool sc_permits_inboxes(natsConnection *nats, const struct sc_inbox *prefix,
                                      struct sc_error *error);

/* `headers` are as for sc_message_new(). */
struct sc_question {
    const char *subject;
    struct sc_span body;
    const char *const *headers;
};

/* As natsConnection_RequestMsg(), but a request that is not permitted ends within two seconds,
 * with NATS_NOT_PERMITTED and *denial. */
natsStatus sc_permitted_request(natsConnection *nats, const struct sc_inbox *prefix,
                                const struct sc_question *question, int64_t timeout_ms,
                                natsMsg **reply, struct sc_error *denial);
