#include "tools/dashboard/site.h"

#include "proto/answer.h"
#include "proto/client/link.h"
#include "proto/subjects.h"

enum { ANSWER_TIMEOUT_MS = 5000 };

static void explain(natsStatus status, const char *subject, struct sc_error *error)
{
    if (status == NATS_MAX_PAYLOAD)
        sc_error_set(error, SC_CODE_TOO_LARGE, "the request is past the broker's max_payload");
    else if (status == NATS_NO_RESPONDERS)
        sc_error_set(error, SC_CODE_UNAVAILABLE, "nothing answers on %s; its role is not running",
                     subject);
    else if (status == NATS_TIMEOUT)
        sc_error_set(error, SC_CODE_UNAVAILABLE, "no answer came on %s in time", subject);
    else
        sc_error_set(error, SC_CODE_UNAVAILABLE, "the NATS server is away");
}

struct sc_span site_ask(struct site *site, const char *subject, struct sc_span body,
                        struct sc_arena *arena, struct sc_error *error)
{
    /* libnats would keep a request for the broker's return, when nobody expects it any more. */
    natsMsg *reply = NULL;
    natsStatus status =
        connection_is_up(site->connection)
            ? natsConnection_Request(&reply, connection_nats(site->connection), subject, body.text,
                                     (int)body.length, ANSWER_TIMEOUT_MS)
            : NATS_CONNECTION_DISCONNECTED;
    if (status != NATS_OK) {
        explain(status, subject, error);
        return SC_NO_SPAN;
    }
    struct sc_span answer = sc_message_body(reply);
    answer.text = sc_answer_check(&answer, error) ? sc_arena_copy(arena, answer) : NULL;
    sc_message_free(reply);
    return answer.text ? answer : SC_NO_SPAN;
}

/* It needs no secret, so it tells nothing of what is stored. */
bool serve_health(struct site *site, struct exchange *exchange, struct sc_error *error)
{
    SC_ARENA(arena);
    if (!site_ask(site, SC_SUBJECT_STATUS, SC_LITERAL("{}"), &arena, error).text)
        return false;
    http_respond(exchange, 200, "application/json", SC_LITERAL("{\"success\":true}"));
    return true;
}
