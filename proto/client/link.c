#include "proto/client/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "proto/utf8.h"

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

struct sc_span sc_message_body(natsMsg *message)
{
    const char *data = natsMsg_GetData(message);
    return (struct sc_span){data ? data : "", (size_t)natsMsg_GetDataLength(message)};
}

const char *sc_message_header(natsMsg *message, const char *name)
{
    const char *value = NULL;
    return natsMsgHeader_Get(message, name, &value) == NATS_OK ? value : NULL;
}

/* libnats has no call for the headers as they came. It keeps a message in one block: the subject,
 * any reply subject, any headers and the body, each ending in NUL. */
static const char *raw_headers(natsMsg *message)
{
    const char *reply = natsMsg_GetReply(message);
    const char *before = reply ? reply : natsMsg_GetSubject(message);
    const char *headers = before + strlen(before) + 1;
    return headers == natsMsg_GetData(message) ? "" : headers;
}

size_t sc_received_bytes(natsMsg *message)
{
    return (size_t)(natsMsg_GetData(message) - natsMsg_GetSubject(message)) +
           (size_t)natsMsg_GetDataLength(message);
}

const char *sc_foreign_header(natsMsg *message, const char *name, struct sc_arena *arena)
{
    size_t name_length = strlen(name);
    for (const char *line = raw_headers(message); (line = strchr(line, '\n'));) {
        line++;
        if (strncasecmp(line, name, name_length) != 0 || line[name_length] != ':')
            continue;
        const char *value = line + name_length + 1;
        value += strspn(value, " \t");
        size_t length = strcspn(value, "\r\n");
        while (length > 0 && strchr(" \t", value[length - 1]))
            length--;
        return sc_arena_copy(arena, (struct sc_span){value, length});
    }
    return NULL;
}

bool sc_is_no_responders(natsMsg *message)
{
    static const char status[] = "NATS/1.0 503";
    return strncmp(raw_headers(message), status, sizeof status - 1) == 0;
}

/* libnats sees to line breaks only, and a header is as likely as a body to be shown on a terminal.
 */
static natsStatus set_header(natsMsg *message, const char *name, const char *value)
{
    if (sc_is_plain_text(sc_span_of(value)))
        return natsMsgHeader_Set(message, name, value);
    char *plain = strdup(value);
    if (!plain)
        return NATS_NO_MEMORY;
    sc_make_plain(plain);
    natsStatus status = natsMsgHeader_Set(message, name, plain);
    free(plain);
    return status;
}

natsMsg *sc_message_new(const char *subject, const char *reply, struct sc_span body,
                        const char *const *headers)
{
    natsMsg *message = NULL;
    natsStatus status = natsMsg_Create(&message, subject, reply, body.text, (int)body.length);
    for (; status == NATS_OK && headers && headers[0]; headers += 2) {
        if (headers[1])
            status = set_header(message, headers[0], headers[1]);
    }
    if (status == NATS_OK)
        return message;
    sc_message_free(message);
    return NULL;
}

/* natsMsg_Destroy() wakes a thread of libnats to call this, which costs more than all else that the
 * engine does with a message. Every release exports it, though nats.h does not declare it. */
extern void natsMsg_free(void *message);

void sc_message_free(natsMsg *message)
{
    natsMsg_free(message);
}
