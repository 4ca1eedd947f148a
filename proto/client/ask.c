/* Requests, sent once or until they are answered. */
#include <stdlib.h>

#include "proto/answer.h"
#include "proto/client/client.h"
#include "proto/client/message.h"
#include "proto/names.h"
#include "proto/times.h"

static const int64_t first_patience_ns = SC_SECOND, last_patience_ns = 16 * SC_SECOND;
static const int64_t first_pause_ns = 20 * SC_MILLISECOND, last_pause_ns = 500 * SC_MILLISECOND;

static natsStatus exchange(struct sc_client *client, const struct sc_question *question,
                           int64_t deadline_ns, natsMsg **reply)
{
    int64_t left_ms = sc_least(deadline_ns - sc_monotonic_ns(), SC_DURATION_MAX) / SC_MILLISECOND;
    struct sc_error denial;
    natsStatus status = sc_permitted_request(client->nats, &client->inbox_prefix, question,
                                             left_ms > 0 ? left_ms + 1 : 1, reply, &denial);
    if (status == NATS_NOT_PERMITTED)
        sc_status_of(&denial);
    return status;
}

static enum sc_status explain(natsStatus status, const char *subject)
{
    switch (status) {
    case NATS_TIMEOUT:
        return sc_status_set(SC_TIMED_OUT, "no answer came on %s in time", subject);
    case NATS_NO_RESPONDERS:
        return sc_status_set(SC_UNAVAILABLE, "nothing answers on %s; is engine-server running?",
                             subject);
    case NATS_CONNECTION_DISCONNECTED:
        return sc_status_set(SC_UNAVAILABLE, "cannot ask on %s: the NATS server is away", subject);
    case NATS_NOT_PERMITTED:
        return SC_INVALID;
    case NATS_MAX_PAYLOAD:
        return sc_status_set(SC_TOO_LARGE, "the message for %s is past the broker's max_payload",
                             subject);
    default:
        return sc_status_set(SC_UNAVAILABLE, "cannot ask on %s: %s", subject,
                             natsStatus_GetText(status));
    }
}

/* Takes the reply. */
static enum sc_status read_answer(natsMsg *reply, char **answer)
{
    struct sc_span body = sc_message_body(reply);
    struct sc_error error;
    enum sc_status status = SC_OK;
    if (!sc_answer_check(&body, &error))
        status = sc_status_of(&error);
    else if (!(*answer = strndup(body.text, body.length)))
        status = sc_status_set(SC_UNAVAILABLE, "out of memory");
    sc_message_free(reply);
    return status;
}

enum sc_status sc_client_ask(struct sc_client *client, const struct sc_question *question,
                             int64_t deadline_ns, char **answer)
{
    natsMsg *reply = NULL;
    natsStatus status = exchange(client, question, deadline_ns, &reply);
    return status == NATS_OK ? read_answer(reply, answer) : explain(status, question->subject);
}

enum sc_status sc_client_insist(struct sc_client *client, const struct sc_question *question,
                                int64_t deadline_ns, char **answer)
{
    int64_t patience_ns = first_patience_ns, pause_ns = first_pause_ns;
    for (;;) {
        natsMsg *reply = NULL;
        natsStatus status = NATS_CONNECTION_DISCONNECTED;
        /* Copies would pile up in libnats, and all be sent once the broker is back. */
        if (!natsConnection_IsReconnecting(client->nats))
            status = exchange(client, question,
                              sc_least(deadline_ns, sc_monotonic_ns() + patience_ns), &reply);
        enum sc_status outcome =
            status == NATS_OK ? read_answer(reply, answer) : explain(status, question->subject);
        if ((outcome != SC_UNAVAILABLE && outcome != SC_TIMED_OUT) ||
            status == NATS_CONNECTION_CLOSED)
            return outcome;

        int64_t left_ns = deadline_ns - sc_monotonic_ns();
        if (left_ns > 0)
            nats_Sleep(sc_least(pause_ns, left_ns) / SC_MILLISECOND + 1);
        if (left_ns <= pause_ns)
            return SC_TIMED_OUT;
        pause_ns = sc_least(2 * pause_ns, last_pause_ns);
        if (status == NATS_TIMEOUT)
            patience_ns = sc_least(2 * patience_ns, last_patience_ns);
    }
}

enum sc_status sc_client_look_up(struct sc_client *client, const char *subject, const char *name,
                                 const char *id, int64_t deadline_ns, char **answer)
{
    SC_BUFFER(body);
    sc_write_lookup(&body, name, id);
    struct sc_question question = {subject, sc_buffer_span(&body), NULL};
    return sc_client_insist(client, &question, deadline_ns, answer);
}

enum sc_status sc_request(struct sc_client *client, const char *subject, const char *body,
                          int64_t timeout_ms, char **answer)
{
    char *text = NULL;
    const char *fault = subject ? sc_subject_fault(subject) : "is required";
    struct sc_question question = {subject, sc_span_of(body ? body : "{}"), NULL};
    enum sc_status status =
        fault ? sc_status_set(SC_INVALID, "subject: %s", fault)
              : sc_client_ask(client, &question, sc_deadline_after(timeout_ms), &text);
    if (answer)
        *answer = text;
    else
        free(text);
    return status;
}
