/* buffer.h: growing text, for messages that are mostly payloads set side by side. A zeroed buffer
 * is empty. Running out of memory sets `failed` and makes later calls do nothing. */
#pragma once

#include <stdint.h>

#include "proto/error.h"
#include "proto/span.h"

struct sc_buffer {
    char *text; /* ends in NUL; NULL until something is added */
    size_t length, capacity;
    bool failed;
};

/* Declares a buffer that is released at the end of its scope. */
#define SC_BUFFER(name) struct sc_buffer name __attribute__((cleanup(sc_buffer_release))) = {0}

void sc_buffer_add(struct sc_buffer *buffer, struct sc_span text);
void sc_buffer_add_text(struct sc_buffer *buffer, const char *text);
void sc_buffer_printf(struct sc_buffer *buffer, const char *format, ...) SC_PRINTF(2, 3);

/* Adds `text` as a JSON string, with U+FFFD for bytes that are not UTF-8; NULL adds null. */
void sc_buffer_add_string(struct sc_buffer *buffer, const char *text);

/* Valid until the buffer next changes. */
struct sc_span sc_buffer_span(const struct sc_buffer *buffer);

/* Empties the buffer and keeps its memory. */
void sc_buffer_clear(struct sc_buffer *buffer);
void sc_buffer_release(struct sc_buffer *buffer);
