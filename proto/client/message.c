#include "proto/client/message.h"

#include <assert.h>
#include <strings.h>

#include "proto/buffer.h"
#include "proto/utf8.h"

/* libnats 3 makes and frees the messages that it receives with these two, which it exports and
 * declares in src/msg.h. What nats.h offers would double the engine's CPU for a run:
 * natsMsgHeader_Set() allocates four times for each header, and natsMsg_Destroy() wakes another
 * thread to free the message. */
static_assert(NATS_VERSION_MAJOR == 3, "compare these declarations with that libnats's");
extern natsStatus natsMsg_create(natsMsg **message, const char *subject, int subject_length,
                                 const char *reply, int reply_length, const char *headers_and_body,
                                 int length, int headers_length);
extern void natsMsg_free(void *message);

struct sc_span sc_message_body(natsMsg *message)
{
    const char *data = natsMsg_GetData(message);
    return (struct sc_span){data ? data : "", (size_t)natsMsg_GetDataLength(message)};
}

const char *sc_reply_subject(natsMsg *request)
{
    const char *subject = natsMsg_GetReply(request);
    return subject && strncmp(subject, "$JS.", strlen("$JS.")) != 0 ? subject : NULL;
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

/* A header is as likely as a body to be shown on a terminal, and a line break would end it. */
static void add_header(struct sc_buffer *wire, const char *name, const char *value)
{
    if (wire->length == 0)
        sc_buffer_add_text(wire, "NATS/1.0\r\n");
    sc_buffer_add_text(wire, name);
    sc_buffer_add_text(wire, ": ");
    size_t begin = wire->length;
    sc_buffer_add_text(wire, value);
    if (!wire->failed && !sc_is_plain_text(sc_span_of(value))) {
        sc_make_plain(wire->text + begin);
        wire->length = begin + strlen(wire->text + begin);
    }
    sc_buffer_add_text(wire, "\r\n");
}

natsMsg *sc_message_new(const char *subject, const char *reply, struct sc_span body,
                        const char *const *headers)
{
    SC_BUFFER(wire);
    for (; headers && headers[0]; headers += 2) {
        if (headers[1])
            add_header(&wire, headers[0], headers[1]);
    }
    size_t header_bytes = 0;
    if (wire.length > 0) {
        sc_buffer_add_text(&wire, "\r\n");
        header_bytes = wire.length;
        sc_buffer_add(&wire, body);
        body = sc_buffer_span(&wire);
    }
    natsMsg *message = NULL;
    if (!wire.failed)
        natsMsg_create(&message, subject, (int)strlen(subject), reply,
                       reply ? (int)strlen(reply) : 0, body.text, (int)body.length,
                       (int)header_bytes);
    return message;
}

void sc_message_free(natsMsg *message)
{
    natsMsg_free(message);
}
