#include "tools/bench/asking.h"

#include "proto/answer.h"
#include "proto/client/message.h"
#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"

enum { UNANSWERED_MAX = 1000 };

char *json_printf(struct sc_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return sc_arena_copy(arena, sc_span_of(g_strdelimit(text, "'", '"')));
}

/* Takes the reply. */
static struct sc_span answer_in(natsStatus status, natsMsg *reply, struct sc_arena *arena,
                                struct sc_error *error)
{
    if (status != NATS_OK) {
        sc_error_set(error, SC_CODE_UNAVAILABLE, "%s", natsStatus_GetText(status));
        return SC_NO_SPAN;
    }
    struct sc_span answer = sc_span_of(sc_arena_copy(arena, sc_message_body(reply)));
    sc_message_free(reply);
    return sc_answer_check(&answer, error) ? answer : SC_NO_SPAN;
}

struct sc_span ask(struct server *server, const char *subject, const char *body,
                   struct sc_arena *arena, struct sc_error *error)
{
    natsMsg *reply = NULL;
    natsStatus status =
        natsConnection_RequestString(&reply, server->nats, subject, body, PATIENCE_MS);
    struct sc_span answer = answer_in(status, reply, arena, error);
    if (!answer.text)
        sc_error_prefix(error, "%s %.200s", subject, body);
    return answer;
}

struct sc_span ask_timed(struct server *server, const char *subject, const char *body,
                         double *taken_ms, struct sc_arena *arena, struct sc_error *error)
{
    int64_t began_ns = sc_monotonic_ns();
    struct sc_span answer = ask(server, subject, body, arena, error);
    *taken_ms = (double)(sc_monotonic_ns() - began_ns) / SC_MILLISECOND;
    return answer;
}

bool tell(struct server *server, const char *subject, const char *body, struct sc_error *error)
{
    SC_ARENA(arena);
    return ask(server, subject, body, &arena, error).text != NULL;
}

bool define_workflows(struct server *server, const char *const *definitions, struct sc_error *error)
{
    SC_ARENA(arena);
    for (; *definitions; definitions++) {
        if (!tell(server, SC_SUBJECT_DEFINITIONS_PUT, json_printf(&arena, "%s", *definitions),
                  error))
            return false;
    }
    return true;
}

bool tell_many(struct server *server, const char *subject, int count, body_maker *make_body,
               const void *context, struct sc_error *error)
{
    static const char inbox[] = "_INBOX.engine-bench";
    natsSubscription *replies = NULL;
    natsConnection_SubscribeSync(&replies, server->nats, inbox);
    bool succeeded = true;
    for (int sent = 0, answered = 0; succeeded && answered < count; answered++) {
        SC_ARENA(arena);
        for (; sent < MIN(count, answered + UNANSWERED_MAX); sent++)
            natsConnection_PublishRequestString(server->nats, subject, inbox,
                                                make_body(context, sent, &arena));
        natsMsg *reply = NULL;
        natsStatus status = natsSubscription_NextMsg(&reply, replies, PATIENCE_MS);
        succeeded = answer_in(status, reply, &arena, error).text != NULL;
    }
    natsSubscription_Destroy(replies);
    return succeeded || sc_fail_within(error, "%s", subject);
}

bool expect(struct sc_span json, const char *pointer, const char *expected, struct sc_error *error)
{
    struct sc_span found = sc_json_follow(json, pointer);
    return (found.text && sc_json_equal(found, sc_span_of(expected))) ||
           sc_fail(error, SC_CODE_INVALID, "%s should be %s in %.*s", pointer, expected,
                   SC_SPAN_ARGS(json));
}
