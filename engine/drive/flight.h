/* flight.h: what the dispatcher's two halves share: dispatcher.c follows tasks and keeps their
 * timers, and window.c sends their commands. */
#pragma once

#include "engine/drive/dispatcher.h"
#include "engine/runtime/timers.h"
#include "proto/buffer.h"

struct dispatcher {
    struct dispatcher_settings settings;
    struct decision *decision;
    bool held;

    GHashTable *types;    /* struct type_clock, by name */
    struct timers timers; /* on the engine's clock: each type's earliest, and the rates' */
    struct timers sleeps; /* on the wall clock */

    GHashTable *windows; /* by subject */
    GQueue windows_to_fill, slow_sends;
    GQueue unsent; /* flights that are ready and have no row */
    const struct lane *wanted_lane;
    int64_t tickets;
    struct sc_buffer body;
};

/* The dispatcher's side of an open task. */
struct flight {
    struct dispatcher *dispatcher;
    struct task *task;
    struct type_clock *type;
    GList in_type, in_unsent;
    struct timer timer, sleep;

    struct window *window;  /* NULL if it sends nothing */
    GSequenceIter *in_line; /* while it waits to be sent */
    int64_t ticket;
    size_t bytes; /* of its command, once that has been built */
    bool has_place, counted_no_worker;
};

struct window *window_of(struct dispatcher *dispatcher, const char *subject);
void window_free(void *window);

/* Brings the flight's place, and its standing in line, into step with its task. */
void window_follow(struct flight *flight);

/* Has every window look at its line again. */
void windows_fill_soon(struct dispatcher *dispatcher);

/* Takes the flight out of its line. It must have no place. */
void window_let_go(struct flight *flight);

/* Sends one command at most, since doing so can move any other task. */
bool windows_send_one(struct dispatcher *dispatcher);
