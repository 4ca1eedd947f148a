#include "reporting/deliver/courier.h"

#include <stdatomic.h>

#include "engine/runtime/log.h"
#include "reporting/deliver/drop.h"
#include "reporting/deliver/manifest.h"

static const int64_t first_pause_ns = 250 * SC_MILLISECOND, longest_pause_ns = SC_MINUTE;

struct courier {
    struct reporting *reporting;
    GThread *thread;
    GAsyncQueue *wakes;
    atomic_bool stopping;
};

/* One try at one delivery. */
struct round {
    struct courier *courier;
    struct delivery delivery;
    int64_t due_ns;
    const char *later_instance; /* whose delivery is in the folder */
    bool dropped;               /* it has been superseded, or the role is stopping */
    struct sc_arena arena;
    struct sc_error error;
};

static bool is_running(const void *courier)
{
    return !((const struct courier *)courier)->stopping;
}

static struct wanted while_running(const struct round *round)
{
    return (struct wanted){is_running, round->courier};
}

/* ---- Within a turn ---- */

static void take_next(void *argument, struct db *db)
{
    struct round *round = argument;
    round->due_ns = round->courier->reporting->holds_deliveries
                        ? TIMER_NEVER
                        : deliveries_next(db, &round->arena, &round->delivery);
}

static void save(void *argument, struct db *db)
{
    struct round *round = argument;
    round->dropped = !delivery_save(db, &round->delivery, round->due_ns);
}

/* Retention takes an artifact that nothing names within a turn too, so this look settles it. */
static void save_if_stored(void *argument, struct db *db)
{
    struct round *round = argument;
    struct sc_span files = sc_json_member(sc_span_of(round->delivery.manifest), "files");
    for (struct sc_json_walk file = sc_json_walk(files); sc_json_next(&file);) {
        const char *key = sc_json_text(sc_json_member(file.value, "sha256"), &round->arena);
        if (!artifact_is_at_hand(round->courier->reporting->store, key)) {
            sc_error_set(&round->error, SC_CODE_UNAVAILABLE,
                         "retention removed its first files before the last was written");
            round->delivery.manifest = NULL;
            return;
        }
    }
    save(round, db);
}

/* Among the instances that the database knows, it has settled the order, whatever the clock did. */
static void give_way_to_stranger(void *argument, struct db *db)
{
    struct round *round = argument;
    struct instance later;
    round->dropped = !instance_find(db, round->later_instance, &later);
    if (round->dropped)
        delivery_give_way(db, &round->delivery);
}

static void dispatch(void *argument, struct db *db G_GNUC_UNUSED)
{
    struct round *round = argument;
    delivery_dispatch(round->courier->reporting, &round->delivery);
}

/* ---- On the courier's thread ---- */

/* Says whether to go on. */
static bool commit(struct round *round, service_work *work)
{
    if (!service_call(round->courier->reporting->service, work, round))
        round->dropped = true;
    return !round->dropped;
}

static bool render(struct round *round)
{
    g_autofree char *manifest = manifest_make(round->courier->reporting, &round->delivery,
                                              while_running(round), &round->error);
    if (!manifest)
        return false;
    round->delivery.manifest = sc_arena_copy(&round->arena, sc_span_of(manifest));
    return commit(round, save_if_stored) && round->delivery.manifest;
}

static void tidy(struct round *round, struct drop *drop)
{
    struct sc_error error;
    if (!drop_tidy(drop, &error))
        log_warning(REPORTING, "beside %s: %s", round->delivery.folder, error.message);
}

static bool stage(struct round *round, struct drop *drop)
{
    const struct reporting *reporting = round->courier->reporting;
    round->delivery.staged =
        drop_stage(drop, reporting->store, while_running(round), &round->error);
    if (round->delivery.staged && !service_call(reporting->service, save, round)) {
        round->dropped = true; /* the commit may have happened, so the draft must stay */
        return false;
    }
    if (round->delivery.staged && !round->dropped)
        return true;
    tidy(round, drop);
    return false;
}

/* `staged` is committed between the draft's last byte and its move. So after a crash, a draft that
 * is gone has been placed, even if its reader has already taken the files away. */
static bool fill_folder(struct round *round)
{
    const struct reporting *reporting = round->courier->reporting;
    struct delivery *delivery = &round->delivery;
    g_autoptr(drop_t) drop =
        drop_open(reporting->deliveries_dir, delivery->folder, delivery->manifest, &round->error);
    if (!drop)
        return false;
    round->later_instance = drop_later_instance(drop, &round->arena);
    if (round->later_instance && !commit(round, give_way_to_stranger))
        return false;
    if (!delivery->staged && !stage(round, drop))
        return false;
    if (!drop_place(drop, &round->error)) {
        /* Whoever clears the way may remove the draft too, which must not pass for its placing. */
        delivery->staged = !drop_has_draft(drop);
        return false;
    }
    tidy(round, drop);
    return true;
}

static void put_off(struct round *round)
{
    struct delivery *delivery = &round->delivery;
    if (g_strcmp0(delivery->cause, round->error.message) != 0)
        log_warning(REPORTING, "the delivery %s of %s is stuck, and will be tried again: %s",
                    delivery->id, delivery->instance.definition, round->error.message);
    delivery->cause = round->error.message;
    int64_t pause_ns = first_pause_ns << MIN(delivery->failures, 16);
    delivery->failures++;
    round->due_ns = sc_monotonic_ns() + MIN(pause_ns, longest_pause_ns);
    commit(round, save);
}

static void try_to_deliver(struct round *round)
{
    const struct delivery *delivery = &round->delivery;
    if ((delivery->manifest || render(round)) && (!delivery->folder || fill_folder(round)))
        commit(round, dispatch);
    else if (!round->dropped && is_running(round->courier))
        put_off(round);
}

static void rest(struct courier *courier, int64_t until_ns)
{
    if (until_ns == TIMER_NEVER)
        g_async_queue_pop(courier->wakes);
    else
        g_async_queue_timeout_pop(courier->wakes,
                                  (guint64)MAX(until_ns - sc_monotonic_ns(), 0) / 1000);
    while (g_async_queue_try_pop(courier->wakes))
        continue;
}

static void *make_rounds(void *context)
{
    struct courier *courier = context;
    for (bool serving = true; serving && is_running(courier);) {
        struct round round = {.courier = courier};
        serving = commit(&round, take_next);
        if (serving && round.delivery.id)
            try_to_deliver(&round);
        else if (serving)
            rest(courier, round.due_ns);
        sc_arena_release(&round.arena);
    }
    return NULL;
}

struct courier *courier_start(struct reporting *reporting)
{
    deliveries_resume(reporting->db);
    struct courier *courier = g_new(struct courier, 1);
    *courier = (struct courier){.reporting = reporting, .wakes = g_async_queue_new()};
    courier->thread = g_thread_new("courier", make_rounds, courier);
    return courier;
}

void courier_wake(struct courier *courier)
{
    g_async_queue_push(courier->wakes, courier);
}

void courier_stop(struct courier *courier)
{
    if (!courier)
        return;
    courier->stopping = true;
    courier_wake(courier);
    g_thread_join(courier->thread);
    g_async_queue_unref(courier->wakes);
    g_free(courier);
}
