#include "tools/common/ask.h"

natsStatus ask_once(natsConnection *nats, const char *subject, struct sc_span body,
                    int64_t timeout_ms, struct sc_arena *arena, struct sc_span *reply)
{
    if (natsConnection_Status(nats) != NATS_CONN_STATUS_CONNECTED)
        return NATS_CONNECTION_DISCONNECTED;
    natsMsg *message = NULL;
    natsStatus status =
        natsConnection_Request(&message, nats, subject, body.text, (int)body.length, timeout_ms);
    if (status == NATS_OK) {
        *reply = sc_message_body(message);
        reply->text = sc_arena_copy(arena, *reply);
    }
    sc_message_free(message);
    return status;
}
