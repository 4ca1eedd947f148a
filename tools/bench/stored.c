/* The load of `engine-ctl bench` in a full store, against the same in an empty one. In the full one
 * retention takes more runs than the load adds, and the dashboard's overview is kept current. */
#include <inttypes.h>
#include <stdio.h>

#include "engine/runtime/db.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/folders.h"
#include "tools/bench/measures.h"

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

struct census {
    int64_t runs;
    int64_t retention_ns; /* under which `overdue` of them are due to go */
};

static bool take_census(const char *data_dir, int64_t overdue, struct census *census,
                        struct sc_error *error)
{
    g_autofree char *path = g_build_filename(data_dir, "engine.db", NULL);
    struct db *db = db_open_reader(path, error);
    if (!db)
        return false;
    db_begin(db);
    census->runs = db_scalar(db, "SELECT count(*) FROM runs", DB_NO_VALUES);
    census->retention_ns =
        db_scalar(db,
                  "SELECT (SELECT now_clock FROM engine) - finished_clock FROM runs"
                  " WHERE finished_clock IS NOT NULL ORDER BY finished_clock LIMIT 1 OFFSET ?",
                  DB_INT(overdue));
    bool sound = db_commit(db, error);
    db_close(db);
    return sound &&
           (census->retention_ns >= SC_SECOND ||
            sc_fail(error, SC_CODE_INVALID, "the folder has too few runs for that --load"));
}

/* ---- Rounds ---- */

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

static bool time_full(const struct trials *trials, int64_t retention_ns, struct pace *pace,
                      struct sc_error *error)
{
    g_autofree char *retention = g_strdup_printf("%" PRId64 "s", retention_ns / SC_SECOND);
    g_autoptr(server_t) server = server_start(
        (struct launch){.data_dir = trials->fill.data_dir, .retention = retention}, error);
    if (!server)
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

static bool take_round(const struct trials *trials, int round, double *share,
                       struct sc_error *error)
{
    /* The spare eighth goes before the load has begun. */
    int64_t overdue = trials->load + trials->load / 8;
    struct census before, after;
    struct pace empty, full;
    if (!take_census(trials->fill.data_dir, overdue, &before, error) ||
        !time_empty(trials, &empty, error) ||
        !time_full(trials, before.retention_ns, &full, error) ||
        !take_census(trials->fill.data_dir, 0, &after, error))
        return false;
    *share = full.runs_per_second / empty.runs_per_second;
    printf("%-6d%9" PRId64 "%+8" PRId64 "%8.0f%7.0f%6.0f%%%8.0f%6.0f%8.0f%6.0f%8.0f%6.0f\n", round,
           before.runs, after.runs - before.runs, empty.runs_per_second, full.runs_per_second,
           100 * *share, empty.cpu_us_per_run, full.cpu_us_per_run, empty.p99_ms, full.p99_ms,
           empty.peak_mb, full.peak_mb);
    return after.runs - before.runs < trials->load / 2 ||
           sc_fail(error, SC_CODE_INVALID, "retention did not keep up with the load");
}

bool measure_stored(const struct trials *trials, struct sc_error *error)
{
    g_autofree double *shares = g_new(double, (size_t)trials->rounds);
    printf("Loads of %d runs; each pair is the empty store's and the full one's\n"
           "%-6s%9s%8s%15s%7s%14s%14s%14s\n",
           trials->load, "round", "stored", "change", "runs/s", "share", "CPU us/run", "p99 ms",
           "peak MB");
    for (int round = 0; round < trials->rounds; round++) {
        if (!take_round(trials, round + 1, &shares[round], error))
            return false;
    }
    printf("In the median round, the full store had %.0f%% of the empty one's rate.\n",
           100 * median_of(shares, trials->rounds));
    return true;
}
