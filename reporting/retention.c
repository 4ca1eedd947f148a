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

static bool is_running(const void *retention)
{
    return g_async_queue_length(((const struct retention *)retention)->stop) <= 0;
}

static struct wanted while_running(const struct retention *retention)
{
    return (struct wanted){is_running, retention};
}

static bool in_turn(const struct retention *retention, service_work *work, void *argument)
{
    return is_running(retention) && service_call(retention->reporting->service, work, argument);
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
        "DELETE FROM instances WHERE serial IN (SELECT serial FROM instances"
        " WHERE ended_at < ? AND definition || ' ' || as_of NOT IN"
        " (SELECT definition || ' ' || as_of FROM instances_in_debt) ORDER BY ended_at LIMIT ?)",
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
    struct artifact_walk *walk;
    struct artifact_entry entries[SLICE_MAX];
    size_t count;
    int64_t removed;

    /* For each putting of an artifact that nothing names: the newest instance that was open when it
     * was first seen so, or 0. Of this round, and of the round before. */
    GHashTable *sightings, *earlier;
};

/* A workunit's output has no name until it is collected, and its age proves nothing if the clock
 * was behind when it was put. So it also waits for the end of every instance that may have put it.
 */
static bool may_be_in_use(struct collection *collection, struct db *db,
                          const struct artifact_entry *entry)
{
    char *putting = g_strdup_printf("%s %" PRId64, entry->key, entry->put_at_ns);
    const int64_t *earlier = g_hash_table_lookup(collection->earlier, putting);
    int64_t last_open = db_scalar(db,
                                  "SELECT coalesce(max(serial), 0) FROM instances"
                                  " WHERE state IN ('pending', 'running') AND serial <= ?",
                                  DB_INT(earlier ? *earlier : INT64_MAX));
    g_hash_table_insert(collection->sightings, putting, g_memdup2(&last_open, sizeof last_open));
    return last_open != 0;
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
    int64_t from_ns = db_scalar(
        db, "SELECT coalesce((SELECT stored_at FROM definition_versions ORDER BY rowid), ?)",
        DB_INT(INT64_MAX));
    int64_t until_ns = oldest_open_ns - retention->grace_ns;
    for (size_t i = 0; i < collection->count; i++) {
        const struct artifact_entry *entry = &collection->entries[i];
        if (!is_named(db, entry->key) && !may_be_in_use(collection, db, entry) &&
            entry->put_at_ns >= from_ns && entry->put_at_ns < until_ns && db_is_sound(db))
            collection->removed += artifact_discard(collection->walk, entry);
    }
}

static void warn(const struct retention *retention, const char *what, const struct sc_error *error)
{
    if (is_running(retention))
        log_warning(REPORTING, "%s: %s", what, error->message);
}

static GHashTable *sightings_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* Replaces *sightings with this round's. */
static int64_t collect_artifacts(const struct retention *retention, GHashTable **sightings)
{
    struct sc_error error;
    g_autoptr(artifact_walk_t) walk =
        artifact_walk(retention->reporting->store, while_running(retention), &error);
    if (!walk) {
        warn(retention, "retention removes no artifacts", &error);
        return 0;
    }
    g_autoptr(GHashTable) earlier = *sightings;
    *sightings = sightings_new();
    struct collection collection = {retention, walk, .sightings = *sightings, .earlier = earlier};
    do {
        for (collection.count = 0; collection.count < SLICE_MAX &&
                                   artifact_next(walk, &collection.entries[collection.count]);)
            collection.count++;
    } while (collection.count > 0 && in_turn(retention, collect_slice, &collection));
    if (!artifact_walk_finish(walk, &error))
        warn(retention, "retention leaves some artifacts for its next round", &error);
    return collection.removed;
}

/* False if another try may move more. */
static bool move_artifacts(const struct retention *retention)
{
    struct sc_error error;
    int64_t moved = 0;
    bool all = artifact_move_to_bucket(retention->reporting->store, while_running(retention),
                                       &moved, &error);
    if (moved > 0)
        log_info(REPORTING, "moved from the data folder to the bucket: %" PRId64 " artifacts",
                 moved);
    if (!all)
        warn(retention, "some artifacts are not yet in the bucket", &error);
    return all || error.code != SC_CODE_UNAVAILABLE;
}

/* ---- The thread ---- */

static void *tidy(void *context)
{
    const struct retention *retention = context;
    int64_t pause_ns = MIN(retention->grace_ns / 2, SC_HOUR);
    g_autoptr(GHashTable) sightings = sightings_new();
    bool settled;
    do {
        settled = move_artifacts(retention);
        int64_t instances = retention->keep_ns > 0 ? remove_instances(retention) : 0;
        int64_t artifacts = collect_artifacts(retention, &sightings);
        if (instances > 0 || artifacts > 0)
            log_info(REPORTING, "retention removed instances: %" PRId64 ", artifacts: %" PRId64,
                     instances, artifacts);
    } while (!g_async_queue_timeout_pop(
        retention->stop, (guint64)(settled ? pause_ns : MIN(pause_ns, SC_MINUTE)) / 1000));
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
