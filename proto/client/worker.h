/* worker.h: a worker and its steps. Not installed.
 *
 *     a command --> held --> running --> remembered, if it succeeded
 *
 * A worker has one step for each step id that it knows, so a redelivery starts no second handler:
 * it redirects the answer of an open step, and is given that of a remembered one. */
#pragma once

#include "proto/client/client.h"
#include "proto/client/log.h"
#include "proto/vocabulary.h"

struct sc_verdict {
    enum sc_outcome outcome;
    char *result, *message; /* each may be NULL */
    bool given, never_retry, may_have_acted;
    bool unusable; /* a result that the engine will fail the step for */
};

struct sc_steps {
    TAILQ_HEAD(, sc_step) list; /* oldest first */
    int count;
    size_t bytes;
};

struct sc_step {
    struct sc_entry entry;
    struct sc_worker *worker;
    atomic_bool unwanted;
    bool is_foreign; /* a firing or a notice, of which the engine must not be asked or told */

    /* The handler's, while it runs. */
    natsMsg *command;
    const char *instance_id;
    int attempt;
    struct sc_verdict verdict;
    struct sc_log log;

    /* Under the worker's lock. */
    struct sc_steps *place;
    TAILQ_ENTRY(sc_step) link;
    size_t bytes;
    char *later_reply; /* of the newest delivery, unless that is `command` */
    int newest_attempt;
    int64_t beat_every_ns, beat_due_ns;
    bool lengthy; /* its handler has needed a heartbeat */

    char text[];
};

struct sc_pulse {
    pthread_t thread;
    pthread_cond_t changed;
    int64_t due_ns;
    bool beating;
    struct sc_inbox inbox;
    struct sc_listener answers;
};

struct sc_worker {
    struct sc_client *client;
    LIST_ENTRY(sc_worker) link;
    sc_handler *handler;
    void *context;
    struct sc_serve_options options;
    struct sc_listener commands;
    atomic_bool stopping;

    pthread_mutex_t lock;  /* over the rest */
    struct sc_index steps; /* all that are in the three lists */
    struct sc_steps held, running, remembered;
    struct sc_pulse pulse;

    pthread_cond_t work_waits;
    bool summoned; /* a thread is on its way to the held steps */
    int idle_count, thread_count;
    pthread_t threads[];
};

/* ---- worker.c ---- */

/* The part of sc_worker_stop() that waits for no handler. */
void sc_worker_wind_down(struct sc_worker *worker);

/* Answers `busy` for a held step, and frees it. Under the lock. */
void sc_worker_give_back(struct sc_worker *worker, struct sc_step *step);

/* ---- step.c ---- */

void sc_verdict_clear(struct sc_verdict *verdict);
void sc_verdict_reply(struct sc_client *client, const char *reply,
                      const struct sc_verdict *verdict);

/* Sends the verdict as an event, which can carry the log, and which JetStream keeps while the
 * engine is down. */
void sc_step_announce(const struct sc_step *step);

/* ---- pulse.c: heartbeats for the open steps ---- */

SC_MUST_CHECK bool sc_pulse_start(struct sc_worker *worker);
void sc_pulse_stop(struct sc_worker *worker); /* whether or not it has started */

/* Times the step's heartbeats from this delivery. Under the lock. */
void sc_pulse_follow(struct sc_step *step, natsMsg *delivery);
