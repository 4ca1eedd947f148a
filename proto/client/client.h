/* client.h: what the parts of libstepchain share. Not installed. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "proto/bounds.h"
#include "proto/client/index.h"
#include "proto/client/permits.h"
#include "proto/client/stepchain.h"
#include "proto/client/wire.h"

#define SC_FOR_EVER INT64_MAX

/* A subscription whose close outwaits its callback. A zeroed one is closed. */
struct sc_listener {
    natsSubscription *subscription;
    sem_t ended;
};

struct sc_client {
    natsConnection *nats;
    struct sc_inbox inbox_prefix;
    char name[SC_ID_BYTES_MAX + 1]; /* on its workers' answers */

    pthread_mutex_t flush_lock;
    pthread_cond_t flush_asked;
    pthread_t flusher;
    atomic_bool unflushed, closing;

    pthread_mutex_t lock; /* over the rest */
    LIST_HEAD(, sc_worker) workers;
    struct sc_listener notices; /* of runs that end; opened by the first wait */
    struct sc_index watches;    /* on the runs that are awaited */
};

/* sc_connect_as(), with a handler for what the broker complains of. That may be NULL, and may run
 * after the close. */
enum sc_status sc_client_open(const char *url, const struct sc_access *access,
                              natsErrHandler complain, void *context, struct sc_client **client);

/* Keeps the message for sc_last_error(). */
enum sc_status sc_status_of(const struct sc_error *error);
enum sc_status sc_status_set(enum sc_status status, const char *format, ...) SC_PRINTF(2, 3);

/* Sends without waiting, and takes the message. Accepts NULL. While the broker is away, libnats
 * keeps what is sent. */
natsStatus sc_client_send(struct sc_client *client, natsMsg *message);

/* Waits a little for the broker to have all that was sent, unless it is away. */
void sc_client_flush(struct sc_client *client);

/* On success the caller frees *answer, which is valid JSON. The first sends once; the second
 * repeats until there is an answer other than `unavailable`. A deadline is an instant of
 * sc_monotonic_ns(). */
enum sc_status sc_client_ask(struct sc_client *client, const struct sc_question *question,
                             int64_t deadline_ns, char **answer);
enum sc_status sc_client_insist(struct sc_client *client, const struct sc_question *question,
                                int64_t deadline_ns, char **answer);

/* Insists on {"NAME":"ID"}. */
enum sc_status sc_client_look_up(struct sc_client *client, const char *subject, const char *name,
                                 const char *id, int64_t deadline_ns, char **answer);

/* `queue` may be NULL. `receive` owns each message. */
SC_MUST_CHECK bool sc_listener_open(struct sc_listener *listener, struct sc_client *client,
                                    const char *subject, const char *queue, natsMsgHandler receive,
                                    void *context);

/* What the broker has already sent is still received. */
void sc_listener_close(struct sc_listener *listener, struct sc_client *client);

/* A negative timeout gives SC_FOR_EVER. */
int64_t sc_deadline_after(int64_t timeout_ms);

/* One wait, which may end early. */
void sc_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_ns);

static inline int64_t sc_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}
