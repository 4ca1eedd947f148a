#include "proto/client/watch.h"

#include <search.h>

#include "proto/json.h"
#include "proto/subjects.h"

static void receive_notice(natsConnection *nats, natsSubscription *subscription, natsMsg *notice,
                           void *context)
{
    (void)nats, (void)subscription;
    struct sc_client *client = context;
    SC_ARENA(arena);
    struct sc_error error;
    struct sc_span body = sc_message_body(notice);
    const char *instance_id = sc_json_validate(&body, SC_MESSAGE_DEPTH_MAX, &error)
                                  ? sc_json_text(sc_json_member(body, "instance_id"), &arena)
                                  : NULL;
    pthread_mutex_lock(&client->lock);
    struct sc_watch *watch = instance_id ? sc_find_id(&client->watches, instance_id) : NULL;
    for (; watch; watch = watch->next)
        watch->noticed(watch, body);
    pthread_mutex_unlock(&client->lock);
    sc_message_free(notice);
}

bool sc_watch_begin(struct sc_client *client, struct sc_watch *watch)
{
    if (!client->notices.subscription &&
        !sc_listener_open(&client->notices, client, SC_FINISHED_PREFIX "*", NULL, receive_notice,
                          client))
        return false;
    struct sc_watch **first = tsearch(watch, &client->watches, sc_compare_ids);
    if (!first) {
        sc_status_set(SC_UNAVAILABLE, "out of memory");
        return false;
    }
    watch->next = *first == watch ? NULL : *first;
    *first = watch;
    client->watch_count++;
    return true;
}

void sc_watch_end(struct sc_client *client, struct sc_watch *watch)
{
    client->watch_count--;
    struct sc_watch **link = tfind(watch, &client->watches, sc_compare_ids);
    if (*link == watch && !watch->next) {
        tdelete(watch, &client->watches, sc_compare_ids);
        return;
    }
    while (*link != watch)
        link = &(*link)->next;
    *link = watch->next;
}
