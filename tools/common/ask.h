/* ask.h: one request on NATS, and its reply. */
#pragma once

#include "proto/client/message.h"
#include "proto/client/permits.h"

/* As sc_permitted_request(). With NATS_OK, *reply is the body, unchecked and in the arena. Sends
 * nothing while the broker is away: libnats would keep the request for its return, when nobody
 * expects it any more. */
natsStatus ask_once(natsConnection *nats, const struct sc_inbox *prefix,
                    struct sc_question question, int64_t timeout_ms, struct sc_arena *arena,
                    struct sc_span *reply, struct sc_error *denial);
