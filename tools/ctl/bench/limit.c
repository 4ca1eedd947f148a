/* The limit: what the benchmark's messages cost by themselves.
 *
 * A client, a relay and a worker exchange every message of a real run, with its headers and at its
 * size: the start and its answer, each command and its reply, and the notice of the end. They do
 * the least that gives the right result: no storage, deadline or heartbeat, no header read and no
 * JSON checked. Of libstepchain they use only the connection, for its prompt flushing. */
#include <inttypes.h>
#include <stdio.h>

#include "proto/client/client.h"
#include "proto/client/message.h"
#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/ctl/bench/carriers.h"

/* Nothing is sent again, so a message that NATS drops would be waited for in vain. */
#define SILENCE_NS (10 * SC_SECOND)

enum { SUBJECT_BYTES = 256 };

struct flight {
    char id[WORK_ID_BYTES + 1];
    int sent, answered;

    /* Of a for_each. */
    natsMsg *start;
    struct sc_json_walk items;
    char **results;
};

struct limit {
    struct carrier carrier;
    const struct work *work;
    struct sc_client *client, *relay, *worker;
    struct sc_listener answers, starts, replies, commands;
    natsSubscription *notices;
    struct sc_arena arena;
    const char *start_subject, *step_subject, *notice_subject, *client_inbox, *relay_inbox;

    GHashTable *contexts; /* the client's, by the runs' ids */
    natsMsg *last_notice;
    uint64_t start_count;

    GMutex lock; /* over the relay's */
    GHashTable *flights;
    size_t flight_count;
    int64_t heard_ns;
    struct sc_buffer text;
};

/* ---- The worker ---- */

static void serve_step(natsConnection *nats G_GNUC_UNUSED, natsSubscription *from G_GNUC_UNUSED,
                       natsMsg *command, void *context)
{
    struct sc_client *worker = context;
    SC_BUFFER(output);
    work_do(sc_message_body(command), &output);
    const char *const headers[] = {SC_HEADER_WORKER, worker->name, NULL};
    sc_client_send(
        worker, sc_message_new(natsMsg_GetReply(command), NULL, sc_buffer_span(&output), headers));
    sc_message_free(command);
}

/* ---- The relay, under its lock ---- */

static void flight_free(void *pointer)
{
    struct flight *flight = pointer;
    sc_message_free(flight->start);
    for (int i = 0; flight->results && i < flight->sent; i++)
        g_free(flight->results[i]);
    g_free(flight->results);
    g_free(flight);
}

static void send_command(struct limit *limit, size_t number, struct flight *flight,
                         struct sc_span input)
{
    char step_id[SUBJECT_BYTES / 2], reply[SUBJECT_BYTES];
    snprintf(step_id, sizeof step_id, "%s-%zx-%x", flight->id, number, (unsigned)flight->sent++);
    snprintf(reply, sizeof reply, "%s.%s.1", limit->relay_inbox, step_id);
    const char *const headers[] = {
        SC_HEADER_STEP_ID,
        step_id,
        SC_HEADER_INSTANCE_ID,
        flight->id,
        SC_HEADER_ATTEMPT,
        "1",
        SC_HEADER_HEARTBEAT_MS,
        "30000",
        NULL,
    };
    sc_client_send(limit->relay, sc_message_new(limit->step_subject, reply, input, headers));
}

static void send_items(struct limit *limit, size_t number, struct flight *flight)
{
    while (flight->sent < MIN(limit->work->items, flight->answered + WORK_PARALLEL) &&
           sc_json_next(&flight->items))
        send_command(limit, number, flight, flight->items.value);
}

static void send_text(struct limit *limit, const char *subject)
{
    sc_client_send(limit->relay, sc_message_new(subject, NULL, sc_buffer_span(&limit->text), NULL));
    sc_buffer_clear(&limit->text);
}

static void send_notice(struct limit *limit, const struct flight *flight, struct sc_span last)
{
    sc_buffer_printf(&limit->text,
                     "{\"instance_id\":\"%s\",\"type\":\"%s\",\"status\":\"completed\","
                     "\"failure_reason\":null,\"result\":",
                     flight->id, limit->work->type);
    for (int i = 0; i < limit->work->items; i++) {
        sc_buffer_add_text(&limit->text, i == 0 ? "[" : ",");
        sc_buffer_add_text(&limit->text, flight->results[i]);
    }
    sc_buffer_add(&limit->text, flight->results ? SC_LITERAL("]") : last);
    sc_buffer_add_text(&limit->text, "}");
    send_text(limit, limit->notice_subject);
}

/* Both ends of these messages are written here, so a member is found by its name alone. */
static const char *text_after(natsMsg *message, const char *name)
{
    return strstr(natsMsg_GetData(message), name) + strlen(name);
}

static struct sc_span last_member(natsMsg *message, const char *name)
{
    struct sc_span body = sc_message_body(message);
    const char *value = text_after(message, name);
    return (struct sc_span){value, (size_t)(body.text + body.length - 1 - value)};
}

static void read_id(natsMsg *message, char id[static WORK_ID_BYTES + 1])
{
    memcpy(id, text_after(message, "\"instance_id\":\""), WORK_ID_BYTES);
    id[WORK_ID_BYTES] = '\0';
}

static void relay_start(natsConnection *nats G_GNUC_UNUSED, natsSubscription *from G_GNUC_UNUSED,
                        natsMsg *start, void *context)
{
    struct limit *limit = context;
    struct flight *flight = g_new0(struct flight, 1);
    read_id(start, flight->id);
    struct sc_span request = last_member(start, "\"request\":");
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&limit->lock);
    size_t number = ++limit->flight_count;
    g_hash_table_insert(limit->flights, GSIZE_TO_POINTER(number), flight);
    sc_buffer_printf(&limit->text, "{\"success\":true,\"instance_id\":\"%s\",\"duplicate\":false}",
                     flight->id);
    send_text(limit, natsMsg_GetReply(start));
    if (limit->work->items) {
        flight->start = start;
        flight->items = sc_json_walk(request);
        flight->results = g_new0(char *, (size_t)limit->work->items);
        send_items(limit, number, flight);
    } else {
        send_command(limit, number, flight, request);
        sc_message_free(start);
    }
}

static void relay_reply(natsConnection *nats G_GNUC_UNUSED, natsSubscription *from G_GNUC_UNUSED,
                        natsMsg *reply, void *context)
{
    struct limit *limit = context;
    char *rest;
    const char *step_id = natsMsg_GetSubject(reply) + strlen(limit->relay_inbox) + 1;
    size_t number = strtoull(step_id + WORK_ID_BYTES + 1, &rest, 16);
    size_t index = strtoull(rest + 1, NULL, 16);
    struct sc_span result = sc_message_body(reply);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&limit->lock);
    limit->heard_ns = sc_monotonic_ns();
    struct flight *flight = g_hash_table_lookup(limit->flights, GSIZE_TO_POINTER(number));
    if (flight->results)
        flight->results[index] = g_strndup(result.text, result.length);
    if (++flight->answered == work_commands(limit->work)) {
        send_notice(limit, flight, result);
        g_hash_table_remove(limit->flights, GSIZE_TO_POINTER(number));
    } else if (flight->results) {
        send_items(limit, number, flight);
    } else {
        send_command(limit, number, flight, result);
    }
    sc_message_free(reply);
}

/* ---- The client ---- */

static void drop_answer(natsConnection *nats G_GNUC_UNUSED, natsSubscription *from G_GNUC_UNUSED,
                        natsMsg *answer, void *context G_GNUC_UNUSED)
{
    sc_message_free(answer);
}

static bool check(natsStatus status, struct sc_error *error)
{
    return status == NATS_OK ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "%s", natsStatus_GetText(status));
}

static bool start(struct carrier *carrier, const char *id, const char *request, void *context,
                  struct sc_error *error)
{
    struct limit *limit = (struct limit *)carrier;
    g_hash_table_insert(limit->contexts, g_strdup(id), context);
    char reply[SUBJECT_BYTES];
    snprintf(reply, sizeof reply, "%s.%" PRIu64, limit->client_inbox, limit->start_count++);
    SC_BUFFER(body);
    sc_buffer_printf(&body, "{\"type\":\"%s\",\"instance_id\":\"%s\",%s%s%s\"request\":",
                     limit->work->type, id, limit->work->labelled ? "\"labels\":" : "",
                     work_labels(limit->work, id).text, limit->work->labelled ? "," : "");
    sc_buffer_add_text(&body, request);
    sc_buffer_add_text(&body, "}");
    natsMsg *message = sc_message_new(limit->start_subject, reply, sc_buffer_span(&body), NULL);
    return check(sc_client_send(limit->client, message), error);
}

static bool is_alive(struct limit *limit, struct sc_error *error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&limit->lock);
    return sc_monotonic_ns() - limit->heard_ns < SILENCE_NS ||
           sc_fail(error, SC_CODE_UNAVAILABLE,
                   "messages were lost; try fewer with --in-flight, and see that this user may "
                   "publish and subscribe under \"stepchain.\"");
}

static bool next(struct carrier *carrier, void **context, struct sc_span *result,
                 struct sc_error *error)
{
    struct limit *limit = (struct limit *)carrier;
    sc_message_free(g_steal_pointer(&limit->last_notice));
    natsStatus status =
        natsSubscription_NextMsg(&limit->last_notice, limit->notices, CARRIER_MOMENT_MS);
    if (status != NATS_OK)
        return status == NATS_TIMEOUT ? is_alive(limit, error) : check(status, error);
    char id[WORK_ID_BYTES + 1];
    read_id(limit->last_notice, id);
    *context = g_hash_table_lookup(limit->contexts, id);
    g_hash_table_remove(limit->contexts, id);
    *result = last_member(limit->last_notice, "\"result\":");
    return true;
}

/* ---- Life ---- */

static void close_limit(struct carrier *carrier)
{
    struct limit *limit = (struct limit *)carrier;
    sc_listener_close(&limit->starts, limit->relay);
    sc_listener_close(&limit->replies, limit->relay);
    sc_listener_close(&limit->commands, limit->worker);
    sc_listener_close(&limit->answers, limit->client);
    natsSubscription_Destroy(limit->notices);
    sc_close(limit->client);
    sc_close(limit->relay);
    sc_close(limit->worker);
    sc_message_free(limit->last_notice);
    g_hash_table_unref(limit->contexts);
    g_hash_table_unref(limit->flights);
    sc_buffer_release(&limit->text);
    sc_arena_release(&limit->arena);
    g_free(limit);
}

/* Its own, so that neither the engine nor another benchmark hears them. */
static void choose_subjects(struct limit *limit)
{
    struct sc_arena *arena = &limit->arena;
    const char *prefix = sc_arena_printf(arena, "stepchain.%08x", g_random_int());
    limit->start_subject = sc_arena_printf(arena, "%s.start", prefix);
    limit->step_subject = sc_arena_printf(arena, "%s.step", prefix);
    limit->notice_subject = sc_arena_printf(arena, "%s.finished.%s", prefix, limit->work->type);
}

static bool connect_all(struct limit *limit, const struct broker *broker)
{
    struct sc_inbox prefix = sc_inbox_prefix(broker->url, &broker->access);
    limit->client_inbox = sc_arena_printf(&limit->arena, "%s", sc_inbox_new(&prefix).text);
    limit->relay_inbox = sc_arena_printf(&limit->arena, "%s", sc_inbox_new(&prefix).text);
    const char *answers = sc_arena_printf(&limit->arena, "%s.*", limit->client_inbox);
    const char *replies = sc_arena_printf(&limit->arena, "%s.*.*", limit->relay_inbox);
    return sc_connect_as(broker->url, &broker->access, &limit->client) == SC_OK &&
           sc_connect_as(broker->url, &broker->access, &limit->relay) == SC_OK &&
           sc_connect_as(broker->url, &broker->access, &limit->worker) == SC_OK &&
           sc_listener_open(&limit->answers, limit->client, answers, NULL, drop_answer, NULL) &&
           sc_listener_open(&limit->starts, limit->relay, limit->start_subject, NULL, relay_start,
                            limit) &&
           sc_listener_open(&limit->replies, limit->relay, replies, NULL, relay_reply, limit) &&
           sc_listener_open(&limit->commands, limit->worker, limit->step_subject, "workers",
                            serve_step, limit->worker);
}

struct carrier *limit_open(const struct broker *broker, const struct work *work,
                           struct sc_error *error)
{
    struct limit *limit = g_new(struct limit, 1);
    *limit = (struct limit){
        .carrier = {start, next, close_limit},
        .work = work,
        .contexts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .flights = g_hash_table_new_full(NULL, NULL, NULL, flight_free),
        .heard_ns = sc_monotonic_ns(),
    };
    choose_subjects(limit);
    bool opened = (connect_all(limit, broker) ||
                   sc_fail(error, SC_CODE_UNAVAILABLE, "%s", sc_last_error())) &&
                  check(natsConnection_SubscribeSync(&limit->notices, limit->client->nats,
                                                     limit->notice_subject),
                        error);
    if (!opened) {
        close_limit(&limit->carrier);
        return NULL;
    }
    sc_client_flush(limit->relay);
    sc_client_flush(limit->worker);
    return &limit->carrier;
}
