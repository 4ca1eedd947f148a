#include "tools/common/ask.h"

#include "proto/client/link.h"
#include "proto/client/message.h"

natsStatus ask_once(natsConnection *nats, const struct sc_inbox *prefix,
                    struct sc_question question, int64_t timeout_ms, struct sc_arena *arena,
                    struct sc_span *reply, struct sc_error *denial)
{
    if (!sc_link_is_up(nats))
        return NATS_CONNECTION_DISCONNECTED;
    natsMsg *message = NULL;
    natsStatus status = sc_permitted_request(nats, prefix, &question, timeout_ms, &message, denial);
    if (status == NATS_OK) {
        *reply = sc_message_body(message);
        reply->text = sc_arena_copy(arena, *reply);
    }
    sc_message_free(message);
    return status;
}
