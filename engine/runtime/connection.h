/* connection.h: a NATS connection whose close outwaits its callbacks, which libnats runs on its
 * own threads and may still be running when natsConnection_Destroy() returns. */
#pragma once

#include "engine/runtime/host.h"

struct connection;

struct connection_settings {
    const char *role;
    /* Does not hear what it publishes itself. */
    bool no_echo;
    /* Messages of all its subscriptions come in the order in which the broker sent them, on a
     * thread that other connections share: their callbacks must never block. */
    bool ordered;
    /* Told, on a thread of libnats, of each loss and return of the broker. May be NULL. */
    void (*changed)(void *context, bool up);
    void *context;
};

/* Waits for the broker as host_connect() does. */
struct connection *connection_open(struct host *host, struct connection_settings settings,
                                   struct sc_error *error);

/* Any thread may use it until the close. */
natsConnection *connection_nats(const struct connection *connection);
bool connection_is_up(const struct connection *connection);

/* `receive` owns each message. The broker knows of it on return. A failure halts the host. */
void connection_subscribe(struct connection *connection, const char *subject,
                          natsMsgHandler receive, void *context);

/* The same in a queue group, of which one member gets each message; NULL for none. */
void connection_share(struct connection *connection, const char *subject, const char *group,
                      natsMsgHandler receive, void *context);

/* Takes the message. Drops it while the broker is away, where libnats would keep it and send it
 * long after it made sense. */
void connection_publish(struct connection *connection, natsMsg *message);

/* Writes what was published now, instead of a millisecond later. */
void connection_flush(struct connection *connection);

/* No callback runs after this. Accepts NULL. */
void connection_close(struct connection *connection);
