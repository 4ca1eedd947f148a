#include "tests/support/responder.h"

#include "proto/subjects.h"

struct responder {
    struct world *world;
    const char *subject;
    natsSubscription *subscription;
    GPtrArray *calls;
};

static void flush(const struct world *world)
{
    ck_assert_int_eq(natsConnection_Flush(world->nats), NATS_OK);
}

static void call_free(void *call)
{
    natsMsg_Destroy(((struct call *)call)->message);
    g_free(call);
}

struct responder *responder_open(struct world *world, const char *subject)
{
    struct responder *responder = g_new(struct responder, 1);
    *responder = (struct responder){world, subject, NULL, g_ptr_array_new_full(0, call_free)};
    ck_assert_int_eq(natsConnection_SubscribeSync(&responder->subscription, world->nats, subject),
                     NATS_OK);
    flush(world);
    g_ptr_array_add(world->responders, responder);
    return responder;
}

void responder_leave(struct responder *responder)
{
    ck_assert_int_eq(natsSubscription_Unsubscribe(responder->subscription), NATS_OK);
    flush(responder->world);
}

void responder_free(void *responder)
{
    struct responder *self = responder;
    natsSubscription_Destroy(self->subscription);
    g_ptr_array_unref(self->calls);
    g_free(self);
}

const struct call *next_call(struct responder *responder)
{
    natsMsg *message = NULL;
    natsStatus status =
        natsSubscription_NextMsg(&message, responder->subscription, PATIENCE_NS / SC_MILLISECOND);
    ck_assert_msg(status == NATS_OK, "no message %u came on %s", responder->calls->len + 1,
                  responder->subject);
    const char *attempt = sc_message_header(message, SC_HEADER_ATTEMPT);
    struct call *call = g_new(struct call, 1);
    *call = (struct call){
        .subject = natsMsg_GetSubject(message),
        .body = textf("%.*s", SC_SPAN_ARGS(sc_message_body(message))),
        .step_id = sc_message_header(message, SC_HEADER_STEP_ID),
        .attempt = attempt ? (int)g_ascii_strtoll(attempt, NULL, 10) : 0,
        .message = message,
        .world = responder->world,
    };
    g_ptr_array_add(responder->calls, call);
    return call;
}

const struct call *expect_call(struct responder *responder, const char *subject)
{
    const struct call *call = next_call(responder);
    ck_assert_str_eq(call->subject, subject);
    return call;
}

int calls_waiting(struct responder *responder)
{
    int count = 0;
    flush(responder->world);
    ck_assert_int_eq(natsSubscription_GetPending(responder->subscription, &count, NULL), NATS_OK);
    return count;
}

void call_reply(const struct call *call, const char *body, const char *const *headers)
{
    natsMsg *reply =
        sc_message_new(natsMsg_GetReply(call->message), NULL, sc_span_of(body), headers);
    ck_assert_int_eq(natsConnection_PublishMsg(call->world->nats, reply), NATS_OK);
    natsMsg_Destroy(reply);
    flush(call->world);
}

void call_complete(const struct call *call, const char *result)
{
    call_reply(call, result, NULL);
}

void call_answer(const struct call *call, const char *outcome, const char *message)
{
    call_reply(call, "", ARGS(SC_HEADER_OUTCOME, outcome, SC_HEADER_MESSAGE, message));
}
