/* The load of `engine-ctl bench` in an empty store, and twice in a full one with the dashboard's
 * overview kept current. The first time retention takes runs as they come of age. The second time
 * more are overdue than the load adds, as if that load had gone on for all of the retention. */
#include <inttypes.h>
#include <stdio.h>

#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/load.h"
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
                  json_printf(&arena, "{'since':'%s',%s}", since.text, overview[i]), error))
            return false;
    }
    return tell(server, SC_SUBJECT_STATUS, "{}", error) &&
           tell(server, SC_SUBJECT_DEFINITIONS_LIST, "{\"limit\":1000}", error) &&
           tell(server, SC_SUBJECT_STATS_QUERY,
                json_printf(&arena, "{'status':['failed','compensation_failed','queued'],"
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

/* ---- Retention ---- */

/* Longer than any load, so that a run which is this much too young to go must be there after it. */
#define MARGIN_NS SC_HOUR

/* So few may be over before retention has had its first look. */
enum { BRIEF_LOAD_RUNS = 2000, NAP_MS = 20 };

/* Of the store before a load. Times are on the engine's clock. */
struct backlog {
    int64_t overdue;         /* how many runs finished before the edge */
    int64_t edge_ns, age_ns; /* the second is the retention that has that edge */
    int64_t young;           /* how many finished a margin after it, or later */
};

static bool count_finished(const char *folder, int64_t from_ns, int64_t until_ns, int64_t *count,
                           struct sc_error *error)
{
    return look_up(folder, count, error,
                   "SELECT count(*) FROM runs WHERE finished_clock >= %" PRId64
                   " AND finished_clock < %" PRId64,
                   from_ns, until_ns);
}

static bool survey(const char *folder, struct backlog *backlog, struct sc_error *error)
{
    if (!look_up(folder, &backlog->edge_ns, error,
                 "SELECT finished_clock FROM runs WHERE finished_clock IS NOT NULL"
                 " ORDER BY finished_clock LIMIT 1 OFFSET %" PRId64,
                 backlog->overdue) ||
        !look_up(folder, &backlog->age_ns, error, "SELECT now_clock - %" PRId64 " FROM engine",
                 backlog->edge_ns))
        return false;
    if (backlog->edge_ns == 0 || backlog->age_ns < MARGIN_NS)
        return sc_fail(error, SC_CODE_INVALID, "the folder has too few runs for that --load");
    return count_finished(folder, backlog->edge_ns + MARGIN_NS, INT64_MAX, &backlog->young, error);
}

/* Most of the overdue must have gone during the load, and then all; and none that is young. */
static bool check_retention(const char *folder, const struct backlog *backlog, int added,
                            struct sc_error *error)
{
    int64_t left, young;
    if (!count_finished(folder, 0, backlog->edge_ns, &left, error))
        return false;
    if (left > MAX(backlog->overdue / 2, BRIEF_LOAD_RUNS))
        return sc_fail(error, SC_CODE_INVALID, "retention did not keep up with the load");
    for (int waited_ms = 0; left > 0; waited_ms += NAP_MS) {
        if (waited_ms > PATIENCE_MS)
            return sc_fail(error, SC_CODE_INVALID, "retention leaves %" PRId64 " runs", left);
        nats_Sleep(NAP_MS);
        if (!count_finished(folder, 0, backlog->edge_ns, &left, error))
            return false;
    }
    return count_finished(folder, backlog->edge_ns + MARGIN_NS, INT64_MAX, &young, error) &&
           (young >= backlog->young + added ||
            sc_fail(error, SC_CODE_INVALID, "at least %" PRId64 " runs went before their time",
                    backlog->young + added - young));
}

/* ---- Rounds ---- */

static bool time_empty(const struct trials *trials, struct pace *pace, struct sc_error *error)
{
    g_autoptr(server_t) server =
        server_start_empty((struct launch){.data_dir = trials->fill.data_dir}, error);
    return server && time_load(server, trials->load, false, pace, error);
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
            !tell(server, SC_SUBJECT_DISPATCH_PAUSE, json_printf(&arena, "{'type':'%s'}", type),
                  error))
            return false;
    }
    return true;
}

static bool time_watched(struct server *server, int runs, struct pace *pace, struct sc_error *error)
{
    g_autoptr(GAsyncQueue) stop = g_async_queue_new();
    struct viewer viewer = {.server = server, .stop = stop};
    GThread *thread = g_thread_new("dashboard", watch, &viewer);
    bool timed = time_load(server, runs, false, pace, error);
    g_async_queue_push(stop, stop);
    if (g_thread_join(thread) || !timed)
        return timed;
    *error = viewer.error;
    return false;
}

/* Reads the indexes that are used at random, which the kernel has in its cache for a busy server.
 */
static bool warm_up(const char *folder, struct sc_error *error)
{
    return look_up(folder, &(int64_t){0}, error,
                   "SELECT (SELECT count(*) FROM older_ids), (SELECT count(*) FROM recent_ids),"
                   " (SELECT count(*) FROM labels WHERE name = 'customer')");
}

static bool time_full(const struct trials *trials, int64_t overdue, struct pace *pace,
                      struct sc_error *error)
{
    const char *folder = trials->fill.data_dir;
    struct backlog backlog = {.overdue = overdue};
    if (!survey(folder, &backlog, error) || !warm_up(folder, error))
        return false;
    g_autofree char *retention = g_strdup_printf("%" PRId64 "s", backlog.age_ns / SC_SECOND);
    g_autoptr(server_t) server =
        server_start((struct launch){.data_dir = folder, .retention = retention}, error);
    return server && pause_filled_types(server, error) &&
           time_watched(server, trials->load, pace, error) &&
           check_retention(folder, &backlog, trials->load, error);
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
