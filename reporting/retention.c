#include "reporting/retention.h"

#include <inttypes.h>

#include "engine/runtime/log.h"
#include "proto/times.h"

enum { SLICE_MAX = 64 };

/* For those who use a compute node from workflows of their own, and whose outputs nothing names. */
static const int64_t grace_max_ns = SC_DAY;

struct retention {
    struct reporting *reporting;
    int64_t keep_ns, grace_ns;
    GThread *thread;
    GAsyncQueue *stop; /* gets one item */
};

static bool in_turn(const struct retention *retention, service_work *work, void *argument)
{
    return g_async_queue_length(retention->stop) <= 0 &&
           service_call(retention->reporting->service, work, argument);
}

/* ---- Instances ---- */

struct expiry {
    int64_t ended_before_ns, removed;
};

/* A debt keeps every instance of that report and date, or an old one could become current again. */
static void remove_slice(void *argument, struct db *db)
{
    struct expiry *expiry = argument;
    expiry->removed = db_run(
        db,
        "DELETE FROM instances WHERE serial IN (SELECT serial FROM instances AS this"
        " WHERE ended_at < ? AND NOT EXISTS (SELECT 1 FROM instances_in_debt"
        " WHERE (definition, as_of) = (this.definition, this.as_of)) ORDER BY ended_at LIMIT ?)",
        DB_INT(expiry->ended_before_ns), DB_INT(SLICE_MAX));
}

static int64_t remove_instances(const struct retention *retention)
{
    struct expiry expiry = {sc_wall_clock_ns() - retention->keep_ns, SLICE_MAX};
    int64_t removed = 0;
    while (expiry.removed == SLICE_MAX && in_turn(retention, remove_slice, &expiry))
        removed += expiry.removed;
    return removed;
}

/* ---- Artifacts ---- */

struct collection {
    const struct retention *retention;
    struct scratch *bin;
    struct artifact_key keys[SLICE_MAX];
    size_t count;
    int64_t removed;
    GHashTable *sightings; /* of this round, by key */
    GHashTable *earlier;   /* those of the round before */
};

/* Of an artifact that nothing names. */
struct sighting {
    int64_t put_at_ns;
    int64_t last_open; /* the newest instance that was open when it was first seen so, or 0 */
};

/* A workunit's output has no name until it is collected, and its age proves nothing if the clock
 * was behind when it was put. So it also waits for the end of every instance that may have put it.
 */
static bool may_be_in_use(struct collection *collection, struct db *db, const char *key)
{
    int64_t put_at_ns = artifact_put_at(collection->retention->reporting->store, key);
    const struct sighting *earlier = g_hash_table_lookup(collection->earlier, key);
    bool same = earlier && earlier->put_at_ns == put_at_ns;
    struct sighting sighting = {put_at_ns,
                                db_scalar(db,
                                          "SELECT coalesce(max(serial), 0) FROM instances"
                                          " WHERE state IN ('pending', 'running') AND serial <= ?",
                                          DB_INT(same ? earlier->last_open : INT64_MAX))};
    g_hash_table_insert(collection->sightings, g_strdup(key),
                        g_memdup2(&sighting, sizeof sighting));
    return sighting.last_open != 0;
}

static bool is_named(struct db *db, const char *key)
{
    return db_scalar(db,
                     "SELECT EXISTS (SELECT 1 FROM artifact_uses WHERE key = ?1)"
                     " OR EXISTS (SELECT 1 FROM prepared_inputs WHERE name = ?1)",
                     DB_TEXT(key));
}

/* Within one turn, so that nothing comes to name an artifact between the look and the removal. What
 * is older than the database is another's to judge: this one may stand in for a lost one. */
static void collect_slice(void *argument, struct db *db)
{
    struct collection *collection = argument;
    const struct retention *retention = collection->retention;
    int64_t oldest_open_ns =
        db_scalar(db,
                  "SELECT min(?1, coalesce(min(started_at), ?1)) FROM instances"
                  " WHERE state IN ('pending', 'running')",
                  DB_INT(sc_wall_clock_ns()));
    struct artifact_ages ages = {
        db_scalar(db,
                  "SELECT coalesce((SELECT stored_at FROM definition_versions ORDER BY rowid), ?)",
                  DB_INT(INT64_MAX)),
        oldest_open_ns - retention->grace_ns};
    for (size_t i = 0; i < collection->count; i++) {
        const char *key = collection->keys[i].text;
        if (!is_named(db, key) && !may_be_in_use(collection, db, key) && db_is_sound(db))
            collection->removed +=
                artifact_discard(retention->reporting->store, key, ages, collection->bin);
    }
}

static GHashTable *sightings_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* Replaces *sightings with this round's. */
static int64_t collect_artifacts(const struct retention *retention, GHashTable **sightings)
{
    struct artifact_store *store = retention->reporting->store;
    struct sc_error error;
    g_autoptr(artifact_walk_t) walk = artifact_walk(store, &error);
    g_autoptr(scratch_t) bin = walk ? artifact_scratch(store, &error) : NULL;
    if (!bin) {
        log_warning(REPORTING, "cannot look for artifacts to remove: %s", error.message);
        return 0;
    }
    g_autoptr(GHashTable) earlier = *sightings;
    *sightings = sightings_new();
    struct collection collection = {retention, .bin = bin, .sightings = *sightings,
                                    .earlier = earlier};
    do {
        for (collection.count = 0; collection.count < SLICE_MAX &&
                                   artifact_next(walk, &collection.keys[collection.count]);)
            collection.count++;
    } while (collection.count > 0 && in_turn(retention, collect_slice, &collection));
    return collection.removed;
}

/* ---- The thread ---- */

static void *tidy(void *context)
{
    const struct retention *retention = context;
    int64_t pause_us = MIN(retention->grace_ns / 2, SC_HOUR) / 1000;
    g_autoptr(GHashTable) sightings = sightings_new();
    do {
        int64_t instances = retention->keep_ns > 0 ? remove_instances(retention) : 0;
        int64_t artifacts = collect_artifacts(retention, &sightings);
        if (instances > 0 || artifacts > 0)
            log_info(REPORTING, "retention removed instances: %" PRId64 ", artifacts: %" PRId64,
                     instances, artifacts);
    } while (!g_async_queue_timeout_pop(retention->stop, (guint64)pause_us));
    return NULL;
}

struct retention *retention_start(struct reporting *reporting, int64_t keep_ns)
{
    struct retention *retention = g_new(struct retention, 1);
    *retention = (struct retention){
        .reporting = reporting,
        .keep_ns = keep_ns,
        .grace_ns = keep_ns > 0 ? MIN(keep_ns, grace_max_ns) : grace_max_ns,
        .stop = g_async_queue_new(),
    };
    retention->thread = g_thread_new("retention", tidy, retention);
    return retention;
}

void retention_stop(struct retention *retention)
{
    if (!retention)
        return;
    g_async_queue_push(retention->stop, retention);
    g_thread_join(retention->thread);
    g_async_queue_unref(retention->stop);
    g_free(retention);
}
