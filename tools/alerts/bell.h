/* bell.h: wakes a thread that waits for work, or tells it to stop. A zeroed bell is ready. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct bell {
    GMutex lock;
    GCond changed;
    bool rung, stopped;
};

void bell_ring(struct bell *bell);
void bell_stop(struct bell *bell);

/* Waits that long at most, and takes the ring if there was one. */
enum bell_news { BELL_QUIET, BELL_RUNG, BELL_STOPPED };
enum bell_news bell_wait(struct bell *bell, int64_t timeout_ns);
