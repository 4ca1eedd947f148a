#include "tools/alerts/couriers.h"

#include <curl/curl.h>

#include "tools/alerts/bell.h"
#include "tools/alerts/notices.h"

static const int64_t first_pause_ns = 250 * SC_MILLISECOND, longest_pause_ns = SC_MINUTE;

struct courier {
    struct service *service;
    const struct webhook *webhook;
    struct bell bell;
    GThread *thread;
};

struct couriers {
    const struct webhooks *webhooks;
    struct courier all[WEBHOOKS_MAX];
};

/* One try at one delivery. */
struct trip {
    const struct webhook *webhook;
    int64_t delivery; /* 0 if none waits */
    const char *id, *body;
    struct sc_error fault;
    struct sc_arena *arena;
};

static void pick_up(void *context, struct db *db)
{
    struct trip *trip = context;
    g_auto(db_rows) row = db_query(
        db,
        "SELECT deliveries.id, notices.id, body FROM deliveries JOIN notices ON serial = notice"
        " WHERE target = '" TARGET_WEBHOOK "' || ? AND ended_at IS NULL ORDER BY 1 LIMIT 1",
        DB_TEXT(trip->webhook->name));
    if (!db_next(&row))
        return;
    trip->delivery = db_int(&row, 0);
    trip->id = sc_arena_copy(trip->arena, db_span(&row, 1));
    trip->body = sc_arena_copy(trip->arena, db_span(&row, 2));
}

static void report_back(void *context, struct db *db)
{
    const struct trip *trip = context;
    delivery_record(db, trip->delivery,
                    sc_arena_printf(trip->arena, TARGET_WEBHOOK "%s", trip->webhook->name),
                    trip->fault.code == SC_CODE_NONE ? NULL : &trip->fault);
}

enum trip_end { TRIP_NONE, TRIP_TAKEN, TRIP_FAILED };

static enum trip_end make_trip(const struct courier *courier)
{
    SC_ARENA(arena);
    struct trip trip = {.webhook = courier->webhook, .arena = &arena};
    if (!service_call(courier->service, pick_up, &trip) || trip.delivery == 0)
        return TRIP_NONE;
    bool taken = webhook_post(courier->webhook, trip.id, sc_span_of(trip.body), &trip.fault);
    if (!service_call(courier->service, report_back, &trip))
        return TRIP_NONE;
    return taken ? TRIP_TAKEN : TRIP_FAILED;
}

/* A new notice ends a pause early, so that a test tries a repaired webhook at once. */
static void *carry(void *context)
{
    struct courier *courier = context;
    int64_t pause_ns = 0;
    for (int64_t wait_ns = 0; bell_wait(&courier->bell, wait_ns) != BELL_STOPPED;) {
        enum trip_end end = make_trip(courier);
        pause_ns = end == TRIP_FAILED ? CLAMP(2 * pause_ns, first_pause_ns, longest_pause_ns) : 0;
        wait_ns = end == TRIP_NONE ? SC_DAY : pause_ns;
    }
    return NULL;
}

struct couriers *couriers_start(struct alerts *alerts)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct couriers *couriers = g_new0(struct couriers, 1);
    couriers->webhooks = alerts->webhooks;
    for (int i = 0; i < alerts->webhooks->count; i++) {
        struct courier *courier = &couriers->all[i];
        courier->service = alerts->service;
        courier->webhook = &alerts->webhooks->all[i];
        courier->thread = g_thread_new("alerts-webhook", carry, courier);
    }
    return couriers;
}

void couriers_wake(struct couriers *couriers, const char *webhook)
{
    int index = webhooks_find(couriers->webhooks, webhook);
    if (index >= 0)
        bell_ring(&couriers->all[index].bell);
}

void couriers_stop(struct couriers *couriers)
{
    int count = couriers ? couriers->webhooks->count : 0;
    for (int i = 0; i < count; i++)
        bell_stop(&couriers->all[i].bell);
    for (int i = 0; i < count; i++)
        g_thread_join(couriers->all[i].thread);
}

void couriers_close(struct couriers *couriers)
{
    if (!couriers)
        return;
    curl_global_cleanup();
    g_free(couriers);
}
