/* dispatcher.h: gives open tasks what they wait for: a timer, a place in their subject's window, a
 * command on the wire.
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

/* Before a commit. Recovery takes an open task with no row as sent, so those that wait need one. */
void dispatcher_record_unsent(struct dispatcher *dispatcher);

/* Takes every unanswered command as lost, and sends nothing until the release. Meanwhile
 * no timer is to be fired. */
void dispatcher_hold(struct dispatcher *dispatcher);
void dispatcher_release(struct dispatcher *dispatcher);
bool dispatcher_is_held(const struct dispatcher *dispatcher);

/* The next timer on each clock, perhaps NEVER. Firing gives one that is due its event. */
struct moment dispatcher_next_due(const struct dispatcher *dispatcher);
bool dispatcher_fire_one(struct dispatcher *dispatcher);

/* A type's clock, which lasts as long as the dispatcher. While it is paused, its runs send nothing.
 */
const struct pace *dispatcher_pace(struct dispatcher *dispatcher, const char *type);
void dispatcher_set_pace(struct dispatcher *dispatcher, const char *name, struct pace pace);

/* At most one send in each interval, of which 0 is no limit; and none before `next_ns`. */
void dispatcher_set_rate(struct dispatcher *dispatcher, const char *subject, int64_t interval_ns,
                         int64_t next_ns);

/* ---- Parked runs ---- */

/* Where a command stands in its subject's line. A negative ticket, of one that was under way
 * before, goes first; then the highest priority; then the lowest ticket. */
struct turn {
    int priority;
    int64_t ticket;
};

/* What a run waits for. */
struct berth {
    struct moment due;   /* on its type's clock, and on the wall clock; perhaps NEVER */
    const char *subject; /* on which it has commands to send, or NULL */
    int64_t ticket;      /* the first of theirs */
};

/* Stops following the run's tasks, unless one of them is not at rest. It must be settled. */
bool dispatcher_let_go(struct run *run, struct berth *berth);
void dispatcher_take_back(struct dispatcher *dispatcher, struct run *run, int64_t ticket);

/* Later tickets come after that one. */
void dispatcher_skip_tickets(struct dispatcher *dispatcher, int64_t ticket);

/* The parked runs of one type that have commands for one subject. The caller keeps it up to date,
 * and nothing that stands behind its first run is sent. */
struct lane {
    const struct pace *pace;
    int64_t count;
    int64_t first_run; /* 0 for none */
    struct turn turn;
};
struct lane *dispatcher_lane(struct dispatcher *dispatcher, const char *subject, const char *type);

/* One whose first run could be sent now, or NULL. Nothing more is sent until that is taken back. */
const struct lane *dispatcher_take_wanted_lane(struct dispatcher *dispatcher);

/* ---- Telling ---- */

struct subject_load {
    const char *subject;
    size_t unanswered, waiting;
    size_t no_worker; /* of the unanswered, those that last found no responder */
    int64_t next_send_ns;
};

/* Of struct subject_load, for the subjects that have any, by name. The caller frees the array. */
GArray *dispatcher_loads(const struct dispatcher *dispatcher);

/* Takes a subject whose rate is slower than one a second, and that has been sent on since it was
 * last taken. A restart must remember those; it outlasts a shorter interval by itself. */
bool dispatcher_take_slow_send(struct dispatcher *dispatcher, struct subject_load *load);

/* Why a ready task has not been sent. */
struct holdup {
    enum { HOLDUP_BROKER, HOLDUP_PAUSE, HOLDUP_RATE, HOLDUP_WINDOW } cause;
    size_t ahead; /* commands in memory that will go before it */
    int64_t ticket;
    struct subject_load load;
};
struct holdup dispatcher_holdup(const struct task *task);
