/* message.h: making, reading and freeing NATS messages. Not installed. */
#pragma once

#include <nats/nats.h>

#include "proto/arena.h"
#include "proto/span.h"

/* Both point into the message. An absent header is NULL. */
struct sc_span sc_message_body(natsMsg *message);
const char *sc_message_header(natsMsg *message, const char *name);

/* Where a request is to be answered, or NULL. JetStream's API is no such place: the answer would be
 * a command there, with the permissions of whoever answers. */
const char *sc_reply_subject(natsMsg *request);

/* A header of a received message that any program may have written, in any letter case, or NULL.
 * The arena owns the text. Use it before any call that has libnats parse the message's headers,
 * natsMsg_IsNoResponders() included.
 *
 * libnats 3.4 takes the line after an empty header as that header's value, and drops an empty one
 * that comes last. A failure with an empty message would so read as a success. */
const char *sc_foreign_header(natsMsg *message, const char *name, struct sc_arena *arena);

/* Of a received message: its subjects, headers and body together. */
size_t sc_received_bytes(natsMsg *message);

/* The broker's word that nobody listens, read under the same care. */
bool sc_is_no_responders(natsMsg *message);

/* `reply` may be NULL. `headers` is NULL, or names and values in turn up to a NULL name; a NULL
 * value is left out, and any other is made plain text (utf8.h). The subjects and names must be
 * known to be safe (see names.h). The caller frees the message; NULL if memory ran out. */
natsMsg *sc_message_new(const char *subject, const char *reply, struct sc_span body,
                        const char *const *headers);

/* For any message, received or made, in place of natsMsg_Destroy(). Accepts NULL. */
void sc_message_free(natsMsg *message);
