/* memory.h: proto's allocators return NULL for the client library's sake. The engine ends when
 * memory does, as GLib makes it, and recovers from disk. */
#pragma once

#include <glib.h>

#include "proto/arena.h"
#include "proto/buffer.h"

static inline void *arena_new(struct sc_arena *arena, size_t size)
{
    void *memory = sc_arena_alloc(arena, size);
    if (!memory)
        g_error("out of memory");
    return memory;
}

static inline struct sc_span buffer_whole(const struct sc_buffer *buffer)
{
    if (buffer->failed)
        g_error("out of memory");
    return sc_buffer_span(buffer);
}

/* A copy that g_free((char *)span.text) releases. The absent span stays absent. */
static inline struct sc_span span_copy(struct sc_span span)
{
    return (struct sc_span){g_strndup(span.text, span.length), span.length};
}
