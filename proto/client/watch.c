#include "proto/client/watch.h"

#include "proto/client/message.h"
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
    struct sc_watch *watch = instance_id ? sc_index_find(&client->watches, instance_id) : NULL;
    for (; watch; watch = sc_index_find_next(&watch->entry))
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
    if (sc_index_add(&client->watches, &watch->entry))
        return true;
    sc_status_set(SC_UNAVAILABLE, "out of memory");
    return false;
}

void sc_watch_end(struct sc_client *client, struct sc_watch *watch)
{
    sc_index_remove(&client->watches, &watch->entry);
}
