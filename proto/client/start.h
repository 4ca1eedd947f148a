/* start.h: a start as it goes on the wire. Not installed. */
#pragma once

#include "proto/client/client.h"

/* It borrows nothing, and points into itself. A zeroed one is empty. */
struct sc_start_message {
    struct sc_question question;
    struct sc_buffer body;
    const char *headers[5];
    char owner[SC_NAME_BYTES_MAX + 1], traceparent[SC_ID_BYTES_MAX + 1];
};

/* The caller releases the message, whether or not this succeeds. */
SC_MUST_CHECK bool sc_start_message_write(struct sc_start_message *message,
                                          const struct sc_start *start, struct sc_error *error);
void sc_start_message_release(struct sc_start_message *message);
