/* mailbox.h: the bounded queue from any thread to one. A zeroed mailbox is open and empty.
 *
 * Each route has its own allowance, so a flood on one subject starves no other. A message past it
 * is dropped, as NATS itself may drop any: its sender times out and repeats it.
 *
 * Letters keep their order, except that urgent ones overtake a backlog, though never each other. */
#pragma once

#include <glib.h>
#include <nats/nats.h>
#include <stdbool.h>

enum { MAILBOX_ROUTE_MESSAGES_MAX = 65536, MAILBOX_ROUTE_BYTES_MAX = 64 * 1024 * 1024 };

/* This many waiting letters are a backlog. */
enum { MAILBOX_BACKLOG_LETTERS = 4096 };

/* What a route has in the mailbox. Zeroed at first; the mailbox keeps it. */
struct allowance {
    size_t messages, bytes;
};

/* A message on a route, or, with neither, a note from within the process, which always fits. */
struct letter {
    void (*deliver)(void *addressee, natsMsg *message);
    void *addressee;
    natsMsg *message;
    struct allowance *allowance;
    bool is_urgent;
};

struct mailbox {
    GMutex lock;
    GCond arrived;
    GQueue letters, overtaking;
    size_t urgent_in_line; /* of `letters` */
    bool closed;
};

/* On success the mailbox owns the letter's message. False if it is closed, or the route is full. */
bool mailbox_post(struct mailbox *mailbox, struct letter letter);

/* Waits for a letter until that monotonic instant. False once the mailbox is closed. */
bool mailbox_wait(struct mailbox *mailbox, int64_t until_ns);

/* Delivers at most `count` letters on this thread, and destroys their messages. Those that overtake
 * come first, but leave half of the count to the others. */
void mailbox_deliver(struct mailbox *mailbox, size_t count);

/* Discards what is waiting, and refuses any more. */
void mailbox_close(struct mailbox *mailbox);
