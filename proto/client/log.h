/* log.h: a handler's log, which keeps its newest entries: they say why it ended. Not installed. */
#pragma once

#include "proto/buffer.h"

enum { SC_LOG_MESSAGE_BYTES_MAX = 2048 };

/* A zeroed one is empty. Its owner releases `entries`. */
struct sc_log {
    struct sc_buffer entries; /* JSON objects, each on a line and followed by a comma */
    size_t dropped;
};

void sc_log_add(struct sc_log *log, const char *level, const char *message);

/* Adds `,"log":[…]` to an open object, unless the log is empty. */
void sc_log_write(const struct sc_log *log, struct sc_buffer *object);
