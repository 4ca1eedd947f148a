#include "engine/runtime/presence.h"

#include <unistd.h>

#include "engine/runtime/connection.h"
#include "proto/answer.h"
#include "proto/client/link.h"
#include "proto/client/message.h"
#include "proto/json.h"
#include "proto/times.h"

/* The broker says at once that nobody listens, unless a wildcard subscriber does. */
enum { PROBE_TIMEOUT_MS = 500, PROBE_PAUSE_US = 1000000, SPREAD_US = 200000 };

struct presence {
    struct host *host;
    const char *role, *subject;
    char *id;
    struct connection *connection;
    GThread *prober;
    GAsyncQueue *stop;

    GMutex lock;
    int64_t serving_since_ns; /* 0 until then; in whole microseconds, as a claim states it */
    struct sc_error defeat;
    bool is_contested; /* since its latest probe began */
};

static char *claim_text(struct presence *presence)
{
    cJSON *claim = sc_answer_new();
    sc_add_text(claim, "id", presence->id);
    sc_add_text(claim, "host", g_get_host_name());
    sc_add_integer(claim, "pid", getpid());
    g_mutex_lock(&presence->lock);
    sc_add_instant(claim, "serving_since", presence->serving_since_ns);
    g_mutex_unlock(&presence->lock);
    return sc_json_finish(claim);
}

/* The lowest wins: whoever has served longest. */
static int64_t rank_of(int64_t serving_since_ns)
{
    return serving_since_ns != 0 ? serving_since_ns : INT64_MAX;
}

/* Gives way to a better claim only if it answers ours: a stalled broker can deliver the last words
 * of a process that is long dead. Says whether the claim is better, which no other text is. */
static bool weigh(struct presence *presence, struct sc_span rival, bool is_answer)
{
    SC_ARENA(arena);
    struct sc_error error;
    if (!sc_answer_check(&rival, &error))
        return false;
    const char *id = sc_json_text(sc_json_member(rival, "id"), &arena);
    const char *host = sc_json_text(sc_json_member(rival, "host"), &arena);
    int64_t pid;
    if (!id || !host || !sc_json_integer(sc_json_member(rival, "pid"), &pid))
        return false;

    g_mutex_lock(&presence->lock);
    int64_t rank = rank_of(sc_json_instant_at(rival, "/serving_since"));
    int64_t own_rank = rank_of(presence->serving_since_ns);
    bool is_better = rank < own_rank || (rank == own_rank && strcmp(id, presence->id) < 0);
    presence->is_contested |= is_better;
    if (is_better && is_answer) {
        sc_error_set(&presence->defeat, SC_CODE_CONFLICT,
                     "another engine-server (process %ld on %s) is already running the %s role on "
                     "this NATS account; stop that one, or give this one an account of its own",
                     (long)pid, host, presence->role);
        if (presence->serving_since_ns != 0)
            host_halt(presence->host, &presence->defeat);
    }
    g_mutex_unlock(&presence->lock);
    return is_better;
}

/* A claimant hears only the first answer, so one that it beats would hide one that beats it. */
static void answer_claim(natsConnection *nats G_GNUC_UNUSED,
                         natsSubscription *subscription G_GNUC_UNUSED, natsMsg *message,
                         void *context)
{
    struct presence *presence = context;
    bool is_beaten = weigh(presence, sc_message_body(message), false);
    const char *reply = sc_reply_subject(message);
    if (reply && !is_beaten) {
        g_autofree char *claim = claim_text(presence);
        connection_publish(presence->connection,
                           sc_message_new(reply, NULL, sc_span_of(claim), NULL));
    }
    sc_message_free(message);
}

static void probe(struct presence *presence)
{
    g_autofree char *claim = claim_text(presence);
    natsMsg *answer = NULL;
    if (connection_is_up(presence->connection) &&
        natsConnection_RequestString(&answer, connection_nats(presence->connection),
                                     presence->subject, claim, PROBE_TIMEOUT_MS) == NATS_OK)
        weigh(presence, sc_message_body(answer), true);
    sc_message_free(answer);
}

static void *keep_probing(void *context)
{
    struct presence *presence = context;
    while (!g_async_queue_timeout_pop(presence->stop, PROBE_PAUSE_US))
        probe(presence);
    return NULL;
}

/* Probes until it has lost, or has heard no better claim meanwhile. */
static bool begin_serving(struct presence *presence, struct sc_error *error)
{
    /* Until a subscription has spread over a cluster, two that start together miss each other. */
    if (sc_link_knows_several(connection_nats(presence->connection)))
        g_usleep(SPREAD_US);
    for (;;) {
        probe(presence);
        g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&presence->lock);
        if (presence->defeat.code != SC_CODE_NONE) {
            *error = presence->defeat;
            return false;
        }
        if (!presence->is_contested) {
            presence->serving_since_ns = sc_wall_clock_ns() / 1000 * 1000;
            return true;
        }
        presence->is_contested = false;
    }
}

struct presence *presence_claim(struct host *host, const char *role, const char *subject,
                                struct sc_error *error)
{
    struct presence *presence = g_new(struct presence, 1);
    *presence = (struct presence){
        .host = host,
        .role = role,
        .subject = subject,
        .id = g_uuid_string_random(),
        .stop = g_async_queue_new(),
    };
    presence->connection =
        connection_open(host, (struct connection_settings){.role = role, .no_echo = true}, error);
    if (presence->connection)
        connection_subscribe(presence->connection, subject, answer_claim, presence);
    if (!presence->connection || !begin_serving(presence, error)) {
        presence_release(presence);
        return NULL;
    }
    presence->prober = g_thread_new("presence", keep_probing, presence);
    return presence;
}

void presence_release(struct presence *presence)
{
    if (!presence)
        return;
    if (presence->prober) {
        g_async_queue_push(presence->stop, presence);
        g_thread_join(presence->prober);
    }
    connection_close(presence->connection);
    g_async_queue_unref(presence->stop);
    g_free(presence->id);
    g_free(presence);
}
