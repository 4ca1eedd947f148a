#include "engine/runtime/service.h"

#include <assert.h>

#include "engine/runtime/connection.h"
#include "engine/runtime/log.h"
#include "engine/runtime/mailbox.h"
#include "engine/runtime/presence.h"
#include "proto/client/message.h"
#include "proto/times.h"

/* Bounds a turn, and with it the wait of whoever comes next. Under load the broker and the workers
 * then have one batch to work on while the next is made. */
enum { TURN_LETTERS_MAX = 512, TURN_TIMERS_MAX = 2048 };

/* A thread that answers queries, each from a snapshot. */
struct lane {
    struct service *service;
    struct db *db;
    GThread *thread;
    struct mailbox mailbox;
};

enum { QUICK, SLOW, LANES };

/* A flush waits until the broker has read it all. For a larger batch that takes longer than the
 * millisecond after which libnats sends by itself, and the next turn can begin meanwhile. */
enum { FLUSHED_MESSAGES_MAX = 64 };

struct service {
    struct host *host;
    const struct service_role *role;
    void *context;
    struct presence *presence;
    struct connection *connection;

    struct db *db;
    GThread *writer;
    struct mailbox mailbox;
    struct timers timers;
    GPtrArray *outgoing; /* of natsMsg, until the commit */
    GPtrArray *calls;    /* of struct call, done in this turn */

    struct lane lanes[LANES]; /* one that the role does not need has no database */

    GMutex lock;
    GCond call_settled;
    GPtrArray *routes;
    bool writer_ended;
};

struct route {
    struct service *service;
    struct mailbox *mailbox;
    struct db *snapshot_db;
    struct allowance allowance;
    bool is_urgent;
    int64_t overflow_logged_ns;
    service_listener *listener;
    void *listener_context;
    request_handler *handler;
};

struct call {
    struct service *service;
    service_work *work;
    void *argument;
    bool committed;
};

/* ---- The turn ---- */

static void send_outgoing(struct service *service)
{
    unsigned count = service->outgoing->len;
    for (unsigned i = 0; i < count; i++)
        connection_publish(service->connection, service->outgoing->pdata[i]);
    g_ptr_array_set_size(service->outgoing, 0);
    if (count > 0 && count <= FLUSHED_MESSAGES_MAX)
        connection_flush(service->connection);
}

static void settle_calls(struct service *service)
{
    if (service->calls->len == 0)
        return;
    g_mutex_lock(&service->lock);
    for (unsigned i = 0; i < service->calls->len; i++)
        ((struct call *)service->calls->pdata[i])->committed = true;
    g_cond_broadcast(&service->call_settled);
    g_mutex_unlock(&service->lock);
    g_ptr_array_set_size(service->calls, 0);
}

static bool take_turn(struct service *service, struct sc_error *error)
{
    db_begin(service->db);
    if (service->role->turn_begins)
        service->role->turn_begins(service->context);
    mailbox_deliver(&service->mailbox, TURN_LETTERS_MAX);
    int64_t now_ns = sc_monotonic_ns();
    for (int i = 0; i < TURN_TIMERS_MAX && timers_fire_one(&service->timers, now_ns); i++)
        continue;
    if (service->role->turn_ends)
        service->role->turn_ends(service->context);
    if (!db_commit(service->db, error))
        return false;
    send_outgoing(service);
    db_checkpoint_if_due(service->db);
    settle_calls(service);
    return true;
}

static void *take_turns(void *context)
{
    struct service *service = context;
    struct sc_error fault;
    while (mailbox_wait(&service->mailbox, timers_next(&service->timers))) {
        if (!take_turn(service, &fault)) {
            sc_error_prefix(&fault, "a write failed, and nothing was acted on");
            (fault.code == SC_CODE_UNAVAILABLE ? host_suspend : host_halt)(service->host, &fault);
            mailbox_close(&service->mailbox);
        }
    }
    g_mutex_lock(&service->lock);
    service->writer_ended = true;
    g_cond_broadcast(&service->call_settled);
    g_mutex_unlock(&service->lock);
    return NULL;
}

struct db *service_db(const struct service *service)
{
    return service->db;
}

void service_send(struct service *service, natsMsg *message)
{
    if (message)
        g_ptr_array_add(service->outgoing, message);
}

void service_set_timer(struct service *service, struct timer *timer, int64_t due_ns)
{
    timers_set(&service->timers, timer, due_ns);
}

static void do_call(void *context, natsMsg *message G_GNUC_UNUSED)
{
    struct call *call = context;
    call->work(call->argument, call->service->db);
    g_ptr_array_add(call->service->calls, call);
}

static bool make_call(struct call *call, bool is_urgent)
{
    struct service *service = call->service;
    struct letter letter = {.deliver = do_call, .addressee = call, .is_urgent = is_urgent};
    if (!mailbox_post(&service->mailbox, letter))
        return false;
    g_mutex_lock(&service->lock);
    while (!call->committed && !service->writer_ended)
        g_cond_wait(&service->call_settled, &service->lock);
    g_mutex_unlock(&service->lock);
    return call->committed;
}

bool service_call(struct service *service, service_work *work, void *argument)
{
    return make_call(&(struct call){service, work, argument, false}, false);
}

static void do_nothing(void *argument G_GNUC_UNUSED, struct db *db G_GNUC_UNUSED)
{
}

/* SQLite starts its log over only after a checkpoint that no snapshot has held back. Queries that
 * follow each other closely would allow none, and the log would grow without bound. */
static void give_way_to_checkpoint(struct service *service)
{
    if (db_checkpoint_is_overdue(service->db))
        make_call(&(struct call){service, do_nothing, NULL, false}, true);
}

/* ---- Routes ---- */

static void post_message(natsConnection *nats G_GNUC_UNUSED,
                         natsSubscription *subscription G_GNUC_UNUSED, natsMsg *message,
                         void *context)
{
    struct route *route = context;
    struct letter letter = {route->listener, route->listener_context, message, &route->allowance,
                            route->is_urgent};
    if (mailbox_post(route->mailbox, letter))
        return;
    int64_t now_ns = sc_monotonic_ns();
    if (now_ns >= route->overflow_logged_ns + SC_MINUTE && !host_wait(route->service->host, 0)) {
        route->overflow_logged_ns = now_ns;
        log_warning(route->service->role->name,
                    "messages on %s come faster than they are handled; dropping the excess",
                    natsMsg_GetSubject(message));
    }
    sc_message_free(message);
}

static void add_route(struct service *service, const char *subject, struct route settings)
{
    struct route *route = g_memdup2(&settings, sizeof settings);
    route->service = service;
    route->overflow_logged_ns = -SC_MINUTE;
    if (route->handler)
        route->listener_context = route;
    g_mutex_lock(&service->lock);
    g_ptr_array_add(service->routes, route);
    g_mutex_unlock(&service->lock);
    connection_subscribe(service->connection, subject, post_message, route);
}

static void answer_in_turn(void *context, natsMsg *message)
{
    const struct route *route = context;
    struct service *service = route->service;
    struct request request;
    request_open(&request, message, service->db, service_max_payload(service));
    service_send(service, request_reply(&request, route->handler(service->context, &request)));
    request_close(&request);
}

static void answer_query(void *context, natsMsg *message)
{
    const struct route *route = context;
    struct service *service = route->service;
    if (!natsMsg_GetReply(message))
        return;
    give_way_to_checkpoint(service);
    struct request request;
    request_open(&request, message, route->snapshot_db, service_max_payload(service));
    db_begin(request.db);
    bool accepted = route->handler(service->context, &request);
    bool sound = db_commit(request.db, &request.error);
    connection_publish(service->connection, request_reply(&request, accepted && sound));
    request_close(&request);
}

static void *answer_queries(void *context)
{
    struct lane *lane = context;
    while (mailbox_wait(&lane->mailbox, TIMER_NEVER)) {
        mailbox_deliver(&lane->mailbox, TURN_LETTERS_MAX);
        connection_flush(lane->service->connection);
    }
    return NULL;
}

static void add_query_route(struct lane *lane, const char *subject, request_handler *handler)
{
    assert(lane->db);
    add_route(lane->service, subject,
              (struct route){.mailbox = &lane->mailbox,
                             .snapshot_db = lane->db,
                             .listener = answer_query,
                             .handler = handler});
}

void service_route(struct service *service, const char *subject, request_handler *handler)
{
    add_route(service, subject,
              (struct route){
                  .mailbox = &service->mailbox, .listener = answer_in_turn, .handler = handler});
}

void service_route_urgent(struct service *service, const char *subject, request_handler *handler)
{
    add_route(service, subject,
              (struct route){.mailbox = &service->mailbox,
                             .is_urgent = true,
                             .listener = answer_in_turn,
                             .handler = handler});
}

void service_route_query(struct service *service, const char *subject, request_handler *handler)
{
    add_query_route(&service->lanes[QUICK], subject, handler);
}

void service_route_slow_query(struct service *service, const char *subject,
                              request_handler *handler)
{
    add_query_route(&service->lanes[SLOW], subject, handler);
}

void service_listen(struct service *service, const char *subject, service_listener *listener,
                    void *context)
{
    add_route(service, subject,
              (struct route){
                  .mailbox = &service->mailbox, .listener = listener, .listener_context = context});
}

/* ---- The link ---- */

static void link_lost(void *context, natsMsg *message G_GNUC_UNUSED)
{
    struct service *service = context;
    log_warning(service->role->name, "lost the broker; waiting for it");
    if (service->role->link_changed)
        service->role->link_changed(service->context, false);
}

static void link_restored(void *context, natsMsg *message G_GNUC_UNUSED)
{
    struct service *service = context;
    log_info(service->role->name, "the broker is back");
    if (service->role->link_changed)
        service->role->link_changed(service->context, true);
}

static void post_link_change(void *context, bool up)
{
    struct service *service = context;
    mailbox_post(&service->mailbox,
                 (struct letter){.deliver = up ? link_restored : link_lost, .addressee = service});
}

natsConnection *service_nats(const struct service *service)
{
    return connection_nats(service->connection);
}

struct sc_inbox service_new_inbox(const struct service *service)
{
    struct sc_inbox prefix = sc_inbox_prefix(service->host->nats_url, &service->host->access);
    return sc_inbox_new(&prefix);
}

size_t service_max_payload(const struct service *service)
{
    return (size_t)natsConnection_GetMaxPayload(service_nats(service));
}

/* ---- Life ---- */

static bool open_lane(struct service *service, int index, const char *path, struct sc_error *error)
{
    service->lanes[index].service = service;
    service->lanes[index].db = db_open_reader(path, error);
    return service->lanes[index].db != NULL;
}

struct service *service_open(struct host *host, const struct service_role *role, void *context,
                             struct sc_error *error)
{
    struct service *service = g_new(struct service, 1);
    *service = (struct service){
        .host = host,
        .role = role,
        .context = context,
        .outgoing = g_ptr_array_new(),
        .calls = g_ptr_array_new(),
        .routes = g_ptr_array_new_with_free_func(g_free),
    };
    g_autofree char *path = g_strdup_printf("%s/%s.db", host->data_dir, role->name);
    service->db = db_open_writer(path, role->migrations, error);
    if (service->db && open_lane(service, QUICK, path, error) &&
        (!role->has_slow_queries || open_lane(service, SLOW, path, error)))
        return service;
    service_close(service);
    return NULL;
}

bool service_start(struct service *service, struct sc_error *error)
{
    assert(!service->presence);
    const struct service_role *role = service->role;
    service->presence = presence_claim(service->host, role->name, role->presence_subject, error);
    if (!service->presence)
        return false;
    struct connection_settings settings = {
        .role = role->name, .ordered = true, .changed = post_link_change, .context = service};
    service->connection = connection_open(service->host, settings, error);
    if (!service->connection)
        return false;
    service->writer = g_thread_new(role->name, take_turns, service);
    for (struct lane *lane = service->lanes; lane < service->lanes + LANES && lane->db; lane++)
        lane->thread = g_thread_new("queries", answer_queries, lane);
    return true;
}

void service_stop(struct service *service)
{
    if (!service)
        return;
    mailbox_close(&service->mailbox);
    if (service->writer)
        g_thread_join(g_steal_pointer(&service->writer));
    for (struct lane *lane = service->lanes; lane < service->lanes + LANES; lane++) {
        mailbox_close(&lane->mailbox);
        if (lane->thread)
            g_thread_join(g_steal_pointer(&lane->thread));
    }
}

void service_close(struct service *service)
{
    if (!service)
        return;
    service_stop(service);
    connection_close(service->connection);
    presence_release(service->presence);
    for (int i = 0; i < LANES; i++)
        db_close(service->lanes[i].db);
    db_close(service->db);
    for (unsigned i = 0; i < service->outgoing->len; i++)
        sc_message_free(service->outgoing->pdata[i]);
    g_ptr_array_unref(service->outgoing);
    g_ptr_array_unref(service->calls);
    g_ptr_array_unref(service->routes);
    timers_release(&service->timers);
    g_free(service);
}
