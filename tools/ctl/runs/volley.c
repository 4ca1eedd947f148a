#include "tools/ctl/runs/volley.h"

#include <glib.h>

#include "proto/answer.h"
#include "proto/client/message.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"

enum { UNANSWERED_MAX = 512, SILENCE_MS = 15000, PROGRESS_EVERY = 1000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(natsSubscription, natsSubscription_Destroy)

struct volley {
    natsConnection *nats;
    const char *subject;
    const char *inbox; /* a shot's index follows it */
    struct shot *shots;
    size_t count, sent, answered;
    struct sc_arena *arena;
};

static natsStatus send_next(struct volley *volley)
{
    SC_ARENA(arena);
    struct shot *shot = &volley->shots[volley->sent];
    natsStatus status = natsConnection_PublishRequestString(
        volley->nats, volley->subject,
        sc_arena_printf(&arena, "%s%zu", volley->inbox, volley->sent),
        json_of(body_with("instance_id", shot->instance_id), &arena).text);
    if (status == NATS_OK) {
        shot->fate = SHOT_UNANSWERED;
        volley->sent++;
    }
    return status;
}

static void record(struct volley *volley, natsMsg *reply)
{
    uint64_t index = g_ascii_strtoull(natsMsg_GetSubject(reply) + strlen(volley->inbox), NULL, 10);
    if (index >= volley->sent || volley->shots[index].fate != SHOT_UNANSWERED)
        return;
    struct shot *shot = &volley->shots[index];
    struct sc_span answer = sc_message_body(reply);
    struct sc_error refusal;
    shot->fate = sc_answer_check(&answer, &refusal) ? SHOT_DONE : SHOT_REFUSED;
    if (shot->fate == SHOT_REFUSED)
        shot->refusal = sc_arena_copy(volley->arena, sc_span_of(refusal.message));

    if (++volley->answered % PROGRESS_EVERY == 0 && frame_height_max() > 0) {
        g_autofree char *line = g_strdup_printf("%zu of %zu\n", volley->answered, volley->count);
        frame_draw(line);
    }
}

static natsStatus hear_next(struct volley *volley, natsSubscription *replies)
{
    natsMsg *reply = NULL;
    natsStatus status = natsSubscription_NextMsg(&reply, replies, SILENCE_MS);
    if (status == NATS_OK)
        record(volley, reply);
    sc_message_free(reply);
    return status;
}

bool volley_fire(struct session *session, const char *subject, struct shot *shots, size_t count,
                 struct sc_arena *arena, struct sc_error *error)
{
    struct volley volley = {
        .nats = session->broker.nats,
        .subject = subject,
        .inbox = sc_arena_printf(arena, "%s.", sc_inbox_new(&session->broker.inbox_prefix).text),
        .shots = shots,
        .count = count,
        .arena = arena,
    };
    g_autoptr(natsSubscription) replies = NULL;
    natsStatus status = natsConnection_SubscribeSync(&replies, volley.nats,
                                                     sc_arena_printf(arena, "%s*", volley.inbox));
    interrupt_defer();
    while (status == NATS_OK && volley.answered < count) {
        size_t unanswered = volley.sent - volley.answered;
        if (volley.sent < count && unanswered < UNANSWERED_MAX && !interrupted())
            status = send_next(&volley);
        else if (unanswered > 0)
            status = hear_next(&volley, replies);
        else
            return sc_fail(error, SC_CODE_UNAVAILABLE, "interrupted");
    }
    if (status == NATS_TIMEOUT && !sc_permits(volley.nats, subject, error))
        return false;
    return status == NATS_OK ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "the engine stopped answering (%s)",
                   natsStatus_GetText(status));
}
