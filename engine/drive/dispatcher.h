/* dispatcher.h: gives open tasks what they wait for: a place in their subject's window, a command
 * on the wire, a timer.
 *
 * A command holds its place from its first send until it is accepted, fails or ends. One that is
 * turned away keeps it, so an absent or busy worker is asked about a windowful and no more. */
#pragma once

#include <nats/nats.h>

#include "engine/core/run.h"

/* Where commands and notices go. `send` takes the message, and holds it until the commit. */
struct port {
    void (*send)(void *context, natsMsg *message);
    size_t (*max_payload)(void *context);
    void *context;
};

struct dispatcher_settings {
    size_t window_commands, window_bytes;
    const char *inbox; /* a command's reply subject is INBOX.STEP_ID.ATTEMPT */
    struct port port;
};

struct dispatcher;

/* Borrows the inbox and the decision. It starts held. */
struct dispatcher *dispatcher_new(const struct dispatcher_settings *settings,
                                  struct decision *decision);

/* Before the runs of the tasks that it follows are freed. Accepts NULL. */
void dispatcher_free(struct dispatcher *dispatcher);

/* Follows the decision's moved tasks and sends what can be sent, until nothing moves. */
void dispatcher_settle(struct dispatcher *dispatcher);

/* Takes every unanswered command as lost, and sends nothing until the release. */
void dispatcher_hold(struct dispatcher *dispatcher);
void dispatcher_release(struct dispatcher *dispatcher);

/* On the engine's clock. Firing gives the earliest task its timer's event, if that is due. */
int64_t dispatcher_next_due(const struct dispatcher *dispatcher);
bool dispatcher_fire_one(struct dispatcher *dispatcher);

struct subject_load {
    const char *subject;
    size_t unanswered, waiting;
    size_t no_worker; /* of the unanswered, those that last found no responder */
};

/* Of struct subject_load, for the subjects that have any, by name. The caller frees the array. */
GArray *dispatcher_loads(const struct dispatcher *dispatcher);
