#include "proto/client/permits.h"

#include <stdio.h>

#include "proto/bounds.h"
#include "proto/client/link.h"
#include "proto/client/message.h"
#include "proto/times.h"

enum { FLUSH_TIMEOUT_MS = 2000, SHORT_WAIT_MS = 2000, SLICE_MS = 250 };

bool sc_permits(natsConnection *nats, const char *subject, struct sc_error *error)
{
    const char *complaint = "";
    if (natsConnection_GetLastError(nats, &complaint) != NATS_NOT_PERMITTED)
        return true;
    char quoted[SC_SUBJECT_BYTES_MAX + 3] = "";
    if (subject)
        snprintf(quoted, sizeof quoted, "\"%s\"", subject);
    return !strstr(complaint, quoted) ||
           sc_fail(error, SC_CODE_INVALID, "the NATS server does not let this user do that: %s",
                   complaint);
}

bool sc_permits_subscription(natsConnection *nats, const char *subject, struct sc_error *error)
{
    if (sc_link_is_up(nats))
        natsConnection_FlushTimeout(nats, FLUSH_TIMEOUT_MS);
    return sc_permits(nats, subject, error);
}

bool sc_permits_inboxes(natsConnection *nats, const struct sc_inbox *prefix, struct sc_error *error)
{
    char subject[sizeof prefix->text + 2];
    snprintf(subject, sizeof subject, "%s.*", sc_inbox_new(prefix).text);
    natsSubscription *trial = NULL;
    natsConnection_SubscribeSync(&trial, nats, subject);
    bool permitted = sc_permits_subscription(nats, subject, error);
    natsSubscription_Destroy(trial);
    return permitted || sc_fail(error, SC_CODE_INVALID,
                                "the NATS server does not let this user subscribe to %s.>, where "
                                "its replies would come; permit that, or name another place with "
                                "--inbox-prefix (NATS_INBOX_PREFIX)",
                                prefix->text);
}

/* Goes up with each loss of the broker. */
static uint64_t link_number(natsConnection *nats)
{
    natsStatistics *statistics = NULL;
    uint64_t reconnects = 0;
    if (natsStatistics_Create(&statistics) == NATS_OK &&
        natsConnection_GetStats(nats, statistics) == NATS_OK)
        natsStatistics_GetCounts(statistics, NULL, NULL, NULL, NULL, &reconnects);
    natsStatistics_Destroy(statistics);
    return reconnects + natsConnection_IsReconnecting(nats);
}

/* libnats's own request cannot be interrupted, so this one has an inbox to itself. */
static natsStatus request_in_slices(natsConnection *nats, natsMsg *message, int64_t timeout_ms,
                                    natsMsg **reply, struct sc_error *denial)
{
    uint64_t link = link_number(nats);
    int64_t until_ns = sc_monotonic_ns() + timeout_ms * SC_MILLISECOND;
    natsSubscription *inbox = NULL;
    natsStatus status = natsConnection_SubscribeSync(&inbox, nats, natsMsg_GetReply(message));
    if (status == NATS_OK)
        status = natsConnection_PublishMsg(nats, message);
    if (status == NATS_OK && !natsConnection_IsReconnecting(nats))
        natsConnection_FlushTimeout(nats, SLICE_MS);
    while (status == NATS_OK &&
           (status = natsSubscription_NextMsg(reply, inbox, SLICE_MS)) == NATS_TIMEOUT &&
           sc_monotonic_ns() < until_ns && sc_permits(nats, natsMsg_GetSubject(message), denial))
        status = link_number(nats) == link ? NATS_OK : NATS_CONNECTION_DISCONNECTED;
    natsSubscription_Destroy(inbox);
    return status;
}

natsStatus sc_permitted_request(natsConnection *nats, const struct sc_inbox *prefix,
                                const struct sc_question *question, int64_t timeout_ms,
                                natsMsg **reply, struct sc_error *denial)
{
    bool is_short = timeout_ms <= SHORT_WAIT_MS;
    natsMsg *message =
        sc_message_new(question->subject, is_short ? NULL : sc_inbox_new(prefix).text,
                       question->body, question->headers);
    if (!message)
        return NATS_NO_MEMORY;
    natsStatus status = is_short ? natsConnection_RequestMsg(reply, nats, message, timeout_ms)
                                 : request_in_slices(nats, message, timeout_ms, reply, denial);
    sc_message_free(message);
    return status == NATS_TIMEOUT && !sc_permits(nats, question->subject, denial)
               ? NATS_NOT_PERMITTED
               : status;
}
