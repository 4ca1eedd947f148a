#include "proto/client/link.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    RECONNECT_WAIT_MS = 100,
    RECONNECT_JITTER_MS = 50,
    PING_INTERVAL_MS = 5000,
    WRITE_DEADLINE_MS = 5000,
    IO_BUFFER_BYTES = 128 * 1024,
};

static natsStatus set_servers(natsOptions *options, const struct sc_servers *servers)
{
    return natsOptions_SetServers(options, (const char **)servers->urls, servers->count);
}

natsOptions *sc_link_options(const char *url, const char *name, struct sc_error *error)
{
    SC_ARENA(arena);
    struct sc_servers servers;
    if (!sc_servers_read(url, &servers, &arena, error))
        return NULL;
    natsOptions *options = NULL;
    if (natsOptions_Create(&options) == NATS_OK && set_servers(options, &servers) == NATS_OK &&
        (!servers.user ||
         natsOptions_SetUserInfo(options, servers.user, servers.password) == NATS_OK) &&
        (!servers.token || natsOptions_SetToken(options, servers.token) == NATS_OK) &&
        natsOptions_SetName(options, name) == NATS_OK &&
        natsOptions_SetMaxReconnect(options, -1) == NATS_OK &&
        natsOptions_SetReconnectWait(options, RECONNECT_WAIT_MS) == NATS_OK &&
        natsOptions_SetReconnectJitter(options, RECONNECT_JITTER_MS, RECONNECT_JITTER_MS) ==
            NATS_OK &&
        natsOptions_SetPingInterval(options, PING_INTERVAL_MS) == NATS_OK &&
        natsOptions_SetWriteDeadline(options, WRITE_DEADLINE_MS) == NATS_OK &&
        natsOptions_SetIOBufSize(options, IO_BUFFER_BYTES) == NATS_OK)
        return options;
    natsOptions_Destroy(options);
    sc_error_set(error, SC_CODE_UNAVAILABLE, "out of memory");
    return NULL;
}

natsConnection *sc_link_connect(natsOptions *options, const char *url, struct sc_error *error)
{
    natsConnection *connection = NULL;
    natsStatus status = natsConnection_Connect(&connection, options);
    switch (status) {
    case NATS_OK:
        return connection;
    case NATS_INVALID_ARG:
    case NATS_ADDRESS_MISSING:
        sc_error_set(error, SC_CODE_INVALID,
                     "\"%s\" is not a NATS URL; write it as nats://HOST:PORT",
                     sc_public_url(url).text);
        return NULL;
    case NATS_CONNECTION_AUTH_FAILED:
    case NATS_NOT_PERMITTED:
        sc_error_set(error, SC_CODE_INVALID,
                     "the NATS server at %s refused the credentials; check those in the URL",
                     sc_public_url(url).text);
        return NULL;
    default:
        sc_error_set(error, SC_CODE_UNAVAILABLE, "cannot reach NATS at %s (%s)",
                     sc_public_url(url).text, natsStatus_GetText(status));
        return NULL;
    }
}

bool sc_link_knows_several(natsConnection *connection)
{
    char **urls = NULL;
    int count = 0;
    natsConnection_GetServers(connection, &urls, &count);
    for (int i = 0; i < count; i++)
        free(urls[i]);
    free((void *)urls);
    return count > 1;
}
