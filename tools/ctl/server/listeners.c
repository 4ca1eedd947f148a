#include "tools/ctl/server/listeners.h"

#include "proto/bounds.h"
#include "proto/client/message.h"
#include "tools/ctl/cells.h"

/* Any account may ask this about itself, and each broker of a cluster answers for its clients. */
#define ACCOUNT_CONNECTIONS "$SYS.REQ.ACCOUNT.PING.CONNZ"

enum { FIRST_ANSWER_MS = 3000, NEXT_ANSWER_MS = 300 };

static bool add_answer(GPtrArray *listeners, natsMsg *message)
{
    SC_ARENA(arena);
    struct sc_span answer = sc_message_body(message);
    struct sc_error ignored;
    if (!sc_json_validate(&answer, SC_MESSAGE_DEPTH_MAX, &ignored))
        return false;
    struct sc_span clients = array_in(answer, "/data/connections");
    for (struct sc_json_walk client = sc_json_walk(clients); sc_json_next(&client);) {
        struct sc_json_walk pattern = sc_json_walk(array_in(client.value, "/subscriptions_list"));
        while (sc_json_next(&pattern))
            g_ptr_array_add(listeners, g_strdup(as_text(pattern.value, &arena)));
    }
    return is_given(sc_json_member(answer, "data")) &&
           (int64_t)sc_json_count(clients) >= sc_json_integer_at(answer, "/data/total");
}

GPtrArray *listeners_find(const struct broker *broker)
{
    natsConnection *nats = broker->nats;
    g_autoptr(GPtrArray) listeners = g_ptr_array_new_with_free_func(g_free);
    struct sc_inbox inbox = sc_inbox_new(&broker->inbox_prefix);
    natsSubscription *answers = NULL;
    bool whole = natsConnection_SubscribeSync(&answers, nats, inbox.text) == NATS_OK &&
                 natsConnection_PublishRequestString(nats, ACCOUNT_CONNECTIONS, inbox.text,
                                                     "{\"subscriptions\":true}") == NATS_OK;
    int count = 0;
    for (natsMsg *answer;
         whole && natsSubscription_NextMsg(&answer, answers,
                                           count > 0 ? NEXT_ANSWER_MS : FIRST_ANSWER_MS) == NATS_OK;
         count++) {
        whole = add_answer(listeners, answer);
        sc_message_free(answer);
    }
    natsSubscription_Destroy(answers);
    return whole && count > 0 ? g_steal_pointer(&listeners) : NULL;
}

static bool matches(const char *pattern, const char *subject)
{
    while (strcmp(pattern, ">") != 0) {
        struct sc_span wanted = {pattern, strcspn(pattern, ".")};
        struct sc_span token = {subject, strcspn(subject, ".")};
        if (!sc_span_equal(wanted, SC_LITERAL("*")) && !sc_span_equal(wanted, token))
            return false;
        pattern += wanted.length;
        subject += token.length;
        if (!*pattern || !*subject)
            return *pattern == *subject;
        pattern++;
        subject++;
    }
    return true;
}

bool listeners_hear(const GPtrArray *listeners, const char *subject)
{
    for (unsigned i = 0; i < listeners->len; i++) {
        if (matches(listeners->pdata[i], subject))
            return true;
    }
    return false;
}
