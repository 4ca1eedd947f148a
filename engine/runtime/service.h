/* service.h: a durable service: one SQLite file, one writer, one commit a turn.
 *
 * In a turn the writer's thread handles what has arrived, fires the timers that are due, commits
 * once, and only then sends what the handlers asked it to. So nobody hears of a change that a crash
 * could take back. A commit that fails may or may not have happened: the service sends nothing
 * more and halts its host, or only suspends it if the disk was at fault, and the next start reads
 * the truth from disk.
 *
 *     service_open -> service_start -> service_route... -> service_stop -> service_close
 */
#pragma once

#include "engine/runtime/host.h"
#include "engine/runtime/request.h"
#include "engine/runtime/timers.h"

struct service;

/* Borrowed until the close. */
struct service_role {
    const char *name; /* for the log, and of the file: NAME.db */
    const char *presence_subject;
    db_migrations migrations;
    bool has_slow_queries;

    /* These run within a turn, take the service's context, and may each be NULL. */
    void (*turn_begins)(void *context);
    void (*turn_ends)(void *context);
    void (*link_changed)(void *context, bool up); /* the broker was lost, or is back */
};

/* Locks, opens and migrates the database. Uses no network. */
struct service *service_open(struct host *host, const struct service_role *role, void *context,
                             struct sc_error *error);

/* Waits for the broker, claims the role on its account, and starts the writer. */
SC_MUST_CHECK bool service_start(struct service *service, struct sc_error *error);

/* After this no handler or timer runs, and service_call() fails. Both accept NULL, and the close
 * stops the service too. */
void service_stop(struct service *service);
void service_close(struct service *service);

/* ---- From any thread, once started ---- */

/* Answers a subject within a turn, after the commit. */
void service_route(struct service *service, const char *subject, request_handler *handler);

/* The same for what an operator needs in a flood: it overtakes a backlog (mailbox.h). */
void service_route_urgent(struct service *service, const char *subject, request_handler *handler);

/* Answers a subject on another thread, from a read-only snapshot in request->db. */
void service_route_query(struct service *service, const char *subject, request_handler *handler);

/* The same on a third thread, for a role that says it has such: they hold up only each other. */
void service_route_slow_query(struct service *service, const char *subject,
                              request_handler *handler);

/* Hears a subject within a turn, and leaves any reply to the listener, who borrows the message. */
typedef void service_listener(void *context, natsMsg *message);
void service_listen(struct service *service, const char *subject, service_listener *listener,
                    void *context);

/* Runs `work` within a turn, and waits for the commit. False if the service stopped first, when
 * the work may or may not have been committed. Not for the writer's own thread. */
typedef void service_work(void *argument, struct db *db);
SC_MUST_CHECK bool service_call(struct service *service, service_work *work, void *argument);

/* For requests that block, which the writer must not make. */
natsConnection *service_nats(const struct service *service);

/* A subject for replies that this service may subscribe to, and that cannot be guessed. */
struct sc_inbox service_new_inbox(const struct service *service);

/* The most that a message may hold, headers included. */
size_t service_max_payload(const struct service *service);

/* ---- Within a turn ---- */

/* Also, between db_begin() and db_commit(), before the start. */
struct db *service_db(const struct service *service);

/* Takes the message, and sends it after the commit. Accepts NULL. */
void service_send(struct service *service, natsMsg *message);

/* Fires the timer within a turn at that instant of sc_monotonic_ns(); TIMER_NEVER disarms it. */
void service_set_timer(struct service *service, struct timer *timer, int64_t due_ns);
