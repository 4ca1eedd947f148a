/* timers.h: a heap of timers on whichever clock its owner reads. One thread uses a heap. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TIMER_NEVER INT64_MAX

/* Lives in its owner, who sets `fire` and `context`, zeroes the rest, and disarms it before
 * freeing it. One with no `fire` only ends its owner's wait. */
struct timer {
    void (*fire)(void *context);
    void *context;
    int64_t due_ns;
    size_t position; /* counts from 1; 0 while not armed */
};

/* A zeroed heap is empty. */
struct timers {
    struct timer **heap;
    size_t count, capacity;
};

/* Arms or moves the timer; TIMER_NEVER disarms it. */
void timers_set(struct timers *timers, struct timer *timer, int64_t due_ns);

/* TIMER_NEVER if none is armed. */
int64_t timers_next(const struct timers *timers);

/* Disarms and fires the earliest timer if it is due, and says whether it was. */
bool timers_fire_one(struct timers *timers, int64_t now_ns);

/* Does not touch the timers, which may be gone. */
void timers_release(struct timers *timers);
