/* The load of `engine-ctl bench` in an empty store, and twice in a full one with the dashboard's
 * overview kept current. The first time retention takes runs as they come of age. The second time
 * more are overdue than the load adds, as if that load had gone on for all of the retention. */
#include <inttypes.h>
#include <stdio.h>

#include "engine/runtime/db.h"
#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/folders.h"
#include "tools/bench/measures.h"
#include "tools/ctl/bench/work.h"

/* ---- The dashboard: what web/pages/overview.js asks, as often as web/live.js does ---- */

static const gint64 dashboard_pause_us = 2 * G_TIME_SPAN_SECOND;

static const char *const overview[] = {
    "'every':'1m','group_by':['status','failure_reason'],'metrics':'count'",
    "'every':'1m'",
    "'group_by':['type','failed_step','failure_reason'],'metrics':'count'",
    "'group_by':'type'",
    "'of':'steps','group_by':['type','step']",
};

struct viewer {
    struct server *server;
    GAsyncQueue *stop;
    struct sc_error error;
};

static bool refresh(struct server *server, struct sc_error *error)
{
    SC_ARENA(arena);
    struct sc_time_text since = sc_instant_text((sc_wall_clock_ns() / SC_MINUTE - 59) * SC_MINUTE);
    for (size_t i = 0; i < G_N_ELEMENTS(overview); i++) {
        if (!tell(server, SC_SUBJECT_STATS_QUERY,
                  json_of(&arena, "{'since':'%s',%s}", since.text, overview[i]), error))
            return false;
    }
    return tell(server, SC_SUBJECT_STATUS, "{}", error) &&
           tell(server, SC_SUBJECT_DEFINITIONS_LIST, "{\"limit\":1000}", error) &&
           tell(server, SC_SUBJECT_STATS_QUERY,
                json_of(&arena, "{'status':['failed','compensation_failed','queued'],"
                                "'group_by':['type','status'],'metrics':'count'}"),
                error);
}

/* Gives the viewer if all went well. */
static void *watch(void *context)
{
    struct viewer *viewer = context;
    while (refresh(viewer->server, &viewer->error)) {
        if (g_async_queue_timeout_pop(viewer->stop, (guint64)dashboard_pause_us))
            return viewer;
    }
    return NULL;
}

/* ---- The store ---- */

/* The first column of a query with one value, in a store that no server has open. */
static bool look_up(const char *data_dir, const char *sql, int64_t value, int64_t *found,
                    struct sc_error *error)
{
    g_autofree char *path = g_build_filename(data_dir, "engine.db", NULL);
    struct db *db = db_open_reader(path, error);
    if (!db)
        return false;
    db_begin(db);
    *found = db_scalar(db, sql, DB_INT(value));
    bool sound = db_commit(db, error);
    db_close(db);
    return sound;
}

static const char nth_finish[] = "SELECT finished_clock FROM runs WHERE finished_clock IS NOT NULL"
                                 " ORDER BY finished_clock LIMIT 1 OFFSET ?";
static const char time_since[] = "SELECT now_clock - ? FROM engine";
static const char finished_before[] = "SELECT count(*) FROM runs WHERE finished_clock < ?";

/* Reads the indexes that are used at random, which the kernel has in its cache for a busy server.
 */
static const char warm_up[] =
    "SELECT (SELECT count(*) FROM older_ids), (SELECT count(*) FROM recent_ids),"
    " (SELECT count(*) FROM labels WHERE name = 'customer' AND ?)";

/* ---- Rounds ---- */

/* So few may be over before retention has had its first look. */
enum { BRIEF_LOAD_RUNS = 2000 };

struct pace {
    double runs_per_second, cpu_us_per_run, p99_ms, peak_mb;
};

static bool time_load(struct server *server, int runs, struct pace *pace, struct sc_error *error)
{
    SC_ARENA(arena);
    struct sc_span figures =
        server_load(server, sc_arena_printf(&arena, "--runs %d", runs), &arena, error);
    if (!figures.text)
        return false;
    *pace = (struct pace){number_at(figures, "/runs_per_second"),
                          number_at(figures, "/server_cpu_ns/per_run") / 1e3,
                          number_at(figures, "/loaded/p99_ns") / 1e6, server_peak_mb(server)};
    return true;
}

static bool time_empty(const struct trials *trials, struct pace *pace, struct sc_error *error)
{
    g_autoptr(scratch_t) folder = scratch_new(trials->fill.data_dir, error);
    g_autoptr(server_t) server =
        folder ? server_start((struct launch){.data_dir = folder}, error) : NULL;
    return server && time_load(server, trials->load, pace, error);
}

/* Runs that the fill left open have no workers, and would be sent again and again. */
static bool pause_filled_types(struct server *server, struct sc_error *error)
{
    SC_ARENA(arena);
    struct sc_span list = ask(server, SC_SUBJECT_DEFINITIONS_LIST, "{}", &arena, error);
    if (!list.text)
        return false;
    for (struct sc_json_walk walk = sc_json_walk(sc_json_member(list, "definitions"));
         sc_json_next(&walk);) {
        const char *type = sc_json_text(sc_json_member(walk.value, "type"), &arena);
        if (!g_str_has_prefix(type, WORK_TYPE_PREFIX) &&
            !tell(server, SC_SUBJECT_DISPATCH_PAUSE, json_of(&arena, "{'type':'%s'}", type), error))
            return false;
    }
    return true;
}

static bool time_watched(const struct trials *trials, int64_t retention_ns, struct pace *pace,
                         struct sc_error *error)
{
    g_autofree char *retention = g_strdup_printf("%" PRId64 "s", retention_ns / SC_SECOND);
    g_autoptr(server_t) server = server_start(
        (struct launch){.data_dir = trials->fill.data_dir, .retention = retention}, error);
    if (!server || !pause_filled_types(server, error))
        return false;
    g_autoptr(GAsyncQueue) stop = g_async_queue_new();
    struct viewer viewer = {.server = server, .stop = stop};
    GThread *thread = g_thread_new("dashboard", watch, &viewer);
    bool timed = time_load(server, trials->load, pace, error);
    g_async_queue_push(stop, stop);
    if (g_thread_join(thread) || !timed)
        return timed;
    *error = viewer.error;
    return false;
}

static bool time_full(const struct trials *trials, int64_t overdue, struct pace *pace,
                      struct sc_error *error)
{
    const char *folder = trials->fill.data_dir;
    int64_t edge_ns, age_ns, left, unused;
    if (!look_up(folder, warm_up, overdue, &unused, error) ||
        !look_up(folder, nth_finish, overdue, &edge_ns, error) ||
        !look_up(folder, time_since, edge_ns, &age_ns, error))
        return false;
    if (edge_ns == 0 || age_ns < SC_SECOND)
        return sc_fail(error, SC_CODE_INVALID, "the folder has too few runs for that --load");
    return time_watched(trials, age_ns, pace, error) &&
           look_up(folder, finished_before, edge_ns, &left, error) &&
           (left <= MAX(overdue / 2, BRIEF_LOAD_RUNS) ||
            sc_fail(error, SC_CODE_INVALID, "retention did not keep up with the load"));
}

static void print_pace(const char *store, const struct pace *pace, const struct pace *empty)
{
    printf("%-28s%8.0f%7.0f%%%12.0f%8.0f%9.0f\n", store, pace->runs_per_second,
           100 * pace->runs_per_second / empty->runs_per_second, pace->cpu_us_per_run, pace->p99_ms,
           pace->peak_mb);
}

bool measure_stored(const struct trials *trials, struct sc_error *error)
{
    g_autofree double *aging = g_new(double, (size_t)trials->rounds);
    g_autofree double *purging = g_new(double, (size_t)trials->rounds);
    printf("Loads of %d runs\n%-28s%8s%8s%12s%8s%9s\n", trials->load, "store", "runs/s", "share",
           "CPU us/run", "p99 ms", "peak MB");
    for (int round = 0; round < trials->rounds; round++) {
        struct pace empty, full, overdue;
        /* The spare eighth goes before the load has begun. */
        if (!time_empty(trials, &empty, error) || !time_full(trials, 0, &full, error) ||
            !time_full(trials, trials->load + trials->load / 8, &overdue, error))
            return false;
        print_pace("empty", &empty, &empty);
        print_pace("full", &full, &empty);
        print_pace("full, purging as many", &overdue, &empty);
        aging[round] = full.runs_per_second / empty.runs_per_second;
        purging[round] = overdue.runs_per_second / empty.runs_per_second;
    }
    printf(
        "In the median round the full store had %.0f%% of the empty one's rate, and %.0f%% while "
        "it purged as many runs.\n",
        100 * median_of(aging, trials->rounds), 100 * median_of(purging, trials->rounds));
    return true;
}
