#include "proto/client/client.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/client/link.h"
#include "proto/client/message.h"
#include "proto/client/worker.h"
#include "proto/names.h"
#include "proto/times.h"

enum { FLUSH_TIMEOUT_MS = 2000 };

static _Thread_local struct sc_error last_error;

const char *sc_last_error(void)
{
    return last_error.message;
}

enum sc_status sc_status_of(const struct sc_error *error)
{
    static const enum sc_status statuses[] = {
        [SC_CODE_INVALID] = SC_INVALID,         [SC_CODE_NOT_FOUND] = SC_NOT_FOUND,
        [SC_CODE_CONFLICT] = SC_CONFLICT,       [SC_CODE_TOO_LARGE] = SC_TOO_LARGE,
        [SC_CODE_UNAVAILABLE] = SC_UNAVAILABLE,
    };
    last_error = *error;
    return statuses[error->code];
}

enum sc_status sc_status_set(enum sc_status status, const char *format, ...)
{
    char message[sizeof last_error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sc_error_set(&last_error, SC_CODE_UNAVAILABLE, "%s", message);
    return status;
}

int64_t sc_deadline_after(int64_t timeout_ms)
{
    if (timeout_ms < 0 || timeout_ms > SC_DURATION_MAX / SC_MILLISECOND)
        return SC_FOR_EVER;
    return sc_monotonic_ns() + timeout_ms * SC_MILLISECOND;
}

void sc_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_ns)
{
    struct timespec until = {deadline_ns / SC_SECOND, deadline_ns % SC_SECOND};
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}

void sc_client_flush(struct sc_client *client)
{
    if (sc_link_is_up(client->nats))
        natsConnection_FlushTimeout(client->nats, FLUSH_TIMEOUT_MS);
}

/* libnats would write a millisecond later. A flush writes at once and then waits for the broker's
 * echo, so a lone message leaves now, and under load each round trip gathers the next batch. */
static void *keep_flushing(void *context)
{
    struct sc_client *client = context;
    pthread_mutex_lock(&client->flush_lock);
    while (!client->closing) {
        if (!client->unflushed) {
            pthread_cond_wait(&client->flush_asked, &client->flush_lock);
            continue;
        }
        client->unflushed = false;
        pthread_mutex_unlock(&client->flush_lock);
        sc_client_flush(client);
        pthread_mutex_lock(&client->flush_lock);
    }
    pthread_mutex_unlock(&client->flush_lock);
    return NULL;
}

static void tell_flusher(struct sc_client *client, atomic_bool *news)
{
    pthread_mutex_lock(&client->flush_lock);
    *news = true;
    pthread_mutex_unlock(&client->flush_lock);
    pthread_cond_signal(&client->flush_asked);
}

natsStatus sc_client_send(struct sc_client *client, natsMsg *message)
{
    natsStatus status = message ? natsConnection_PublishMsg(client->nats, message) : NATS_NO_MEMORY;
    sc_message_free(message);
    if (status == NATS_OK && !client->unflushed)
        tell_flusher(client, &client->unflushed);
    return status;
}

static void listener_ended(void *context)
{
    struct sc_listener *listener = context;
    sem_post(&listener->ended);
}

bool sc_listener_open(struct sc_listener *listener, struct sc_client *client, const char *subject,
                      const char *queue, natsMsgHandler receive, void *context)
{
    natsSubscription *subscription = NULL;
    sem_init(&listener->ended, 0, 0);
    natsStatus status =
        queue ? natsConnection_QueueSubscribe(&subscription, client->nats, subject, queue, receive,
                                              context)
              : natsConnection_Subscribe(&subscription, client->nats, subject, receive, context);
    if (status == NATS_OK)
        status = natsSubscription_SetOnCompleteCB(subscription, listener_ended, listener);
    if (status == NATS_OK) {
        listener->subscription = subscription;
        struct sc_error denial;
        if (sc_permits_subscription(client->nats, subject, &denial))
            return true;
        sc_listener_close(listener, client);
        sc_status_of(&denial);
        return false;
    }
    natsSubscription_Destroy(subscription);
    sc_status_set(SC_UNAVAILABLE, "cannot subscribe to %s: %s", subject,
                  natsStatus_GetText(status));
    return false;
}

void sc_listener_close(struct sc_listener *listener, struct sc_client *client)
{
    if (!listener->subscription)
        return;
    if (sc_link_is_up(client->nats) &&
        natsSubscription_DrainTimeout(listener->subscription, FLUSH_TIMEOUT_MS) == NATS_OK)
        natsSubscription_WaitForDrainCompletion(listener->subscription, 0);
    natsSubscription_Destroy(listener->subscription);
    while (sem_wait(&listener->ended) != 0)
        continue;
    listener->subscription = NULL;
}

/* With no handler, newer versions of libnats print. */
static void keep_quiet(natsConnection *nats, natsSubscription *subscription, natsStatus status,
                       void *context)
{
    (void)nats, (void)subscription, (void)status, (void)context;
}

static natsConnection *connect_to(const char *url, const struct sc_access *access,
                                  natsErrHandler complain, void *context, struct sc_error *error)
{
    natsOptions *options = sc_link_options(url, "libstepchain", error);
    if (!options)
        return NULL;
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    natsOptions_SetErrorHandler(options, complain ? complain : keep_quiet, context);
    natsConnection *nats = sc_access_connect(options, url, access, error);
    natsOptions_Destroy(options);
    struct sc_inbox prefix = sc_inbox_prefix(url, access);
    if (!nats || sc_permits_inboxes(nats, &prefix, error))
        return nats;
    natsConnection_Destroy(nats);
    return NULL;
}

static void choose_name(struct sc_client *client)
{
    const char *chosen = getenv("STEPCHAIN_WORKER");
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    if (chosen && !sc_id_fault(chosen))
        snprintf(client->name, sizeof client->name, "%s", chosen);
    else
        snprintf(client->name, sizeof client->name, "%s:%d", host, getpid());
}

enum sc_status sc_connect(const char *url, struct sc_client **client)
{
    struct sc_access access = {0};
    sc_access_fill_from_environment(&access);
    return sc_connect_as(url, &access, client);
}

enum sc_status sc_connect_as(const char *url, const struct sc_access *access,
                             struct sc_client **client)
{
    return sc_client_open(url, access ? access : &(struct sc_access){0}, NULL, NULL, client);
}

enum sc_status sc_client_open(const char *url, const struct sc_access *access,
                              natsErrHandler complain, void *context, struct sc_client **client)
{
    *client = NULL;
    if (!url)
        url = getenv("NATS_URL");
    if (!url || !*url)
        return sc_status_set(SC_INVALID, "no NATS URL was given and NATS_URL is not set; for a "
                                         "private broker, run: eval \"$(engine-ctl env)\"");
    struct sc_error error;
    natsConnection *nats = connect_to(url, access, complain, context, &error);
    if (!nats)
        return sc_status_of(&error);

    struct sc_client *made = malloc(sizeof *made);
    if (made)
        *made = (struct sc_client){
            .nats = nats,
            .inbox_prefix = sc_inbox_prefix(url, access),
            .flush_lock = PTHREAD_MUTEX_INITIALIZER,
            .flush_asked = PTHREAD_COND_INITIALIZER,
            .lock = PTHREAD_MUTEX_INITIALIZER,
        };
    if (!made || pthread_create(&made->flusher, NULL, keep_flushing, made) != 0) {
        natsConnection_Destroy(nats);
        free(made);
        return sc_status_set(SC_UNAVAILABLE, "out of memory or threads");
    }
    choose_name(made);
    *client = made;
    return SC_OK;
}

enum sc_status sc_check(struct sc_client *client)
{
    const char *cause = "";
    if (natsConnection_IsClosed(client->nats)) {
        natsConnection_GetLastError(client->nats, &cause);
        return sc_status_set(SC_UNAVAILABLE, "NATS closed the connection: %s", cause);
    }
    struct sc_error denial;
    return sc_permits(client->nats, NULL, &denial) ? SC_OK : sc_status_of(&denial);
}

void sc_close(struct sc_client *client)
{
    if (!client)
        return;
    /* All are told before any is waited for, so that their handlers wind down together. */
    for (struct sc_worker *worker = LIST_FIRST(&client->workers); worker;
         worker = LIST_NEXT(worker, link))
        sc_worker_wind_down(worker);
    while (!LIST_EMPTY(&client->workers))
        sc_worker_stop(LIST_FIRST(&client->workers));
    sc_listener_close(&client->notices, client);

    tell_flusher(client, &client->closing);
    natsConnection_Close(client->nats);
    pthread_join(client->flusher, NULL);
    natsConnection_Destroy(client->nats);
    sc_index_release(&client->watches);
    free(client);
}
