#include "proto/client/link.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/client/nkey.h"
#include "proto/client/servers.h"

enum {
    RECONNECT_WAIT_MS = 100,
    RECONNECT_JITTER_MS = 50,
    PING_INTERVAL_MS = 5000,
    WRITE_DEADLINE_MS = 5000,
    CLOSE_TIMEOUT_MS = 2000,
    HANG_UPS_MAX = 3,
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
        (!servers.asks_for_tls || natsOptions_SetSecure(options, true) == NATS_OK) &&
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

struct sc_link_cause sc_link_cause(natsStatus status)
{
    natsStatus latest = NATS_OK;
    const char *text = nats_GetLastError(&latest);
    const char *place_end = text ? strstr(text, "): ") : NULL; /* after "(conn.c:123): " */
    struct sc_link_cause cause;
    snprintf(cause.text, sizeof cause.text, "%s",
             latest == status && place_end ? place_end + 3 : natsStatus_GetText(status));
    return cause;
}

/* In TLS 1.3 a server turns a client's certificate down after the handshake, and libnats does not
 * pass on why. It looks the same when a server dies at that moment, but only once. Version 3.10
 * says no more than of a proxy that hangs up before any greeting, except in its stack of calls. */
static bool hung_up_in_tls(natsStatus status, const char *cause)
{
    char calls[1024] = "";
    nats_GetLastErrorStack(calls, sizeof calls);
    return strstr(cause, "got ''") || strstr(cause, "SSL_read") || strstr(cause, "SSL_write") ||
           (status == NATS_CONNECTION_CLOSED && strstr(calls, "_sendConnect"));
}

/* What to do about a failure that another attempt would repeat, or NULL. */
static const char *lasting_fault(natsStatus status, const char *cause)
{
    if (status == NATS_CONNECTION_AUTH_FAILED || status == NATS_NOT_PERMITTED ||
        strcasestr(cause, "authentication expired") || strcasestr(cause, "authentication revoked"))
        return "refused the credentials; check the user and password, token, --creds or --nkey";
    if (status == NATS_SECURE_CONNECTION_WANTED)
        return "does not offer TLS, which tls://, --tlsca and --tlscert ask for";
    if (strstr(cause, "mismatch"))
        return "has a certificate for another host; write the name that is on it in the URL";
    if (strstr(cause, "issuer certificate") || strstr(cause, "self-signed") ||
        strstr(cause, "self signed"))
        return "has a certificate from an unknown CA; give that CA with --tlsca (NATS_CA)";
    if (strstr(cause, ":cert="))
        return "has a certificate that is not valid";
    if (hung_up_in_tls(status, cause) || strstr(cause, "certificate") ||
        strstr(cause, "unknown ca"))
        return "wants a client certificate from a CA that it trusts; give one with --tlscert "
               "(NATS_CERT) and --tlskey (NATS_KEY)";
    return NULL;
}

natsConnection *sc_link_connect(natsOptions *options, const char *url, struct sc_error *error)
{
    natsConnection *connection = NULL;
    natsStatus status;
    struct sc_link_cause cause;
    int attempts = 0;
    do {
        status = natsConnection_Connect(&connection, options);
        if (status == NATS_OK)
            return connection;
        cause = sc_link_cause(status);
    } while (status == SC_NKEY_WANTS_ANOTHER_NONCE ||
             (hung_up_in_tls(status, cause.text) && ++attempts < HANG_UPS_MAX));
    const char *fault = lasting_fault(status, cause.text);
    if (fault)
        sc_error_set(error, SC_CODE_INVALID, "the NATS server at %s %s (%s)",
                     sc_public_url(url).text, fault, cause.text);
    else
        sc_error_set(error, SC_CODE_UNAVAILABLE, "cannot reach NATS at %s (%s)",
                     sc_public_url(url).text, cause.text);
    return NULL;
}

bool sc_link_is_up(natsConnection *connection)
{
    return natsConnection_Status(connection) == NATS_CONN_STATUS_CONNECTED;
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

/* At the exit libnats 3.4 frees a list of OpenSSL's, which frees it again unless it has gone first.
 */
void sc_link_shut_down(void)
{
    nats_CloseAndWait(CLOSE_TIMEOUT_MS);
    OPENSSL_cleanup();
}
