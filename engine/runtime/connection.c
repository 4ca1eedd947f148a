#include "engine/runtime/connection.h"

#include <stdatomic.h>

#include "engine/runtime/log.h"
#include "proto/client/link.h"
#include "proto/client/message.h"
#include "proto/client/permits.h"

enum { FLUSH_TIMEOUT_MS = 1000 };

struct connection {
    struct host *host;
    struct connection_settings settings;
    natsConnection *nats;
    atomic_bool is_proven, closing; /* the first: to have inboxes */

    GMutex lock;
    GCond changed;
    GPtrArray *subscriptions;
    int callers; /* the subscriptions, and the connection itself, that may still call back */
};

static void caller_ended(void *context)
{
    struct connection *connection = context;
    g_mutex_lock(&connection->lock);
    connection->callers--;
    g_cond_signal(&connection->changed);
    g_mutex_unlock(&connection->lock);
}

static void tell(struct connection *connection, bool up)
{
    if (connection->settings.changed && !connection->closing)
        connection->settings.changed(connection->settings.context, up);
}

static void on_disconnected(natsConnection *nats G_GNUC_UNUSED, void *context)
{
    tell(context, false);
}

static void on_reconnected(natsConnection *nats G_GNUC_UNUSED, void *context)
{
    tell(context, true);
}

/* libnats gives up for good after some of the broker's errors, such as revoked credentials. */
static void on_closed(natsConnection *nats, void *context)
{
    struct connection *connection = context;
    if (!connection->closing) {
        const char *cause = "";
        natsConnection_GetLastError(nats, &cause);
        struct sc_error fault;
        sc_error_set(&fault, SC_CODE_UNAVAILABLE, "NATS closed the %s role's connection: %s",
                     connection->settings.role, cause);
        host_halt(connection->host, &fault);
    }
    caller_ended(connection);
}

static void halt_for(const struct connection *connection, struct sc_error *denial)
{
    sc_error_prefix(denial, "the %s role cannot serve", connection->settings.role);
    host_halt(connection->host, denial);
}

/* Permissions may be taken away while it runs. A role that cannot hear must not seem to serve. */
static void on_error(natsConnection *nats, natsSubscription *subscription, natsStatus status,
                     void *context)
{
    const struct connection *connection = context;
    struct sc_error denial;
    if (!connection->is_proven)
        return;
    if (!sc_permits(nats, NULL, &denial) && strstr(denial.message, "for Subscription"))
        halt_for(connection, &denial);
    else
        host_log_complaint(nats, subscription, status, (void *)connection->settings.role);
}

static natsConnection *connect_to_broker(struct connection *connection, struct sc_error *error)
{
    const struct connection_settings *settings = &connection->settings;
    g_autofree char *name = g_strconcat("stepchain ", settings->role, NULL);
    natsOptions *options = sc_link_options(connection->host->nats_url, name, error);
    if (!options)
        return NULL;
    natsOptions_SetNoEcho(options, settings->no_echo);
    natsOptions_UseGlobalMessageDelivery(options, settings->ordered);
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    natsOptions_SetDisconnectedCB(options, on_disconnected, connection);
    natsOptions_SetReconnectedCB(options, on_reconnected, connection);
    natsOptions_SetClosedCB(options, on_closed, connection);
    natsOptions_SetErrorHandler(options, on_error, connection);
    natsConnection *nats = host_connect(connection->host, settings->role, options, error);
    natsOptions_Destroy(options);
    return nats;
}

static void destroy_subscription(void *subscription)
{
    natsSubscription_Destroy(subscription);
}

struct connection *connection_open(struct host *host, struct connection_settings settings,
                                   struct sc_error *error)
{
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){.host = host, .settings = settings, .callers = 1};
    connection->nats = connect_to_broker(connection, error);
    if (!connection->nats) {
        g_free(connection);
        return NULL;
    }
    connection->subscriptions = g_ptr_array_new_with_free_func(destroy_subscription);
    struct sc_inbox prefix = sc_inbox_prefix(host->nats_url, &host->access);
    connection->is_proven = sc_permits_inboxes(connection->nats, &prefix, error);
    if (connection->is_proven)
        return connection;
    connection_close(connection);
    return NULL;
}

natsConnection *connection_nats(const struct connection *connection)
{
    return connection->nats;
}

bool connection_is_up(const struct connection *connection)
{
    return sc_link_is_up(connection->nats);
}

void connection_subscribe(struct connection *connection, const char *subject,
                          natsMsgHandler receive, void *context)
{
    connection_share(connection, subject, NULL, receive, context);
}

void connection_share(struct connection *connection, const char *subject, const char *group,
                      natsMsgHandler receive, void *context)
{
    natsSubscription *subscription = NULL;
    natsConnection *nats = connection->nats;
    natsStatus status =
        group ? natsConnection_QueueSubscribe(&subscription, nats, subject, group, receive, context)
              : natsConnection_Subscribe(&subscription, nats, subject, receive, context);
    if (status != NATS_OK) {
        struct sc_error fault;
        sc_error_set(&fault, SC_CODE_UNAVAILABLE, "cannot subscribe to %s: %s", subject,
                     natsStatus_GetText(status));
        host_halt(connection->host, &fault);
        return;
    }
    g_mutex_lock(&connection->lock);
    g_ptr_array_add(connection->subscriptions, subscription);
    if (natsSubscription_SetOnCompleteCB(subscription, caller_ended, connection) == NATS_OK)
        connection->callers++;
    g_mutex_unlock(&connection->lock);
    struct sc_error denial;
    if (!sc_permits_subscription(nats, subject, &denial))
        halt_for(connection, &denial);
}

void connection_publish(struct connection *connection, natsMsg *message)
{
    if (connection_is_up(connection) &&
        natsConnection_PublishMsg(connection->nats, message) == NATS_MAX_PAYLOAD)
        log_warning(connection->settings.role,
                    "a message for %s is larger than the broker's max_payload and was not sent",
                    natsMsg_GetSubject(message));
    sc_message_free(message);
}

void connection_flush(struct connection *connection)
{
    if (connection_is_up(connection))
        natsConnection_FlushTimeout(connection->nats, FLUSH_TIMEOUT_MS);
}

void connection_close(struct connection *connection)
{
    if (!connection)
        return;
    connection->closing = true;
    natsConnection_Close(connection->nats);
    g_mutex_lock(&connection->lock);
    while (connection->callers > 0)
        g_cond_wait(&connection->changed, &connection->lock);
    g_mutex_unlock(&connection->lock);
    g_ptr_array_unref(connection->subscriptions);
    natsConnection_Destroy(connection->nats);
    g_free(connection);
}
