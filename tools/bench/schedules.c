/* Many schedules that are due in one second, each of which starts a run; and then the scheduler's
 * requests, each at a tenth of its limit or of the load, and at the whole. */
#include <inttypes.h>
#include <stdio.h>

#include "proto/client/message.h"
#include "proto/json.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/measures.h"

#define STEP_SUBJECT "bench.fired"

static struct server *start_scheduler(const struct trials *trials, struct sc_error *error)
{
    return server_start_empty(
        (struct launch){.data_dir = trials->fill.data_dir, .roles = "engine,scheduler"}, error);
}

/* ---- One busy second ---- */

static const char *job_of(const void *cron, int number, struct sc_arena *arena)
{
    return json_printf(arena,
                       "{'name':'job-%d','cron':'%s','time_zone':'UTC','calendars':['days'],"
                       "'subject':'" SC_SUBJECT_WORKFLOW_TRIGGER "','body':{'type':'fired'}}",
                       number, (const char *)cron);
}

/* Every third day from 2000 on. */
static const char *calendar_of(const char *name, int dates, struct sc_arena *arena)
{
    g_autoptr(GString) list = g_string_new("");
    for (int i = 0; i < dates; i++)
        g_string_append_printf(list, "%s{'date':'%.10s'}", i > 0 ? "," : "",
                               sc_instant_text((10957 + 3 * (int64_t)i) * SC_DAY).text);
    return json_printf(arena, "{'name':'%s','holidays':[%s]}", name, list->str);
}

/* Its years take in the present, so that no job warns, but it has no holiday near that. */
static bool put_jobs(struct server *server, int count, const char *cron, struct sc_error *error)
{
    return tell(server, SC_SUBJECT_CALENDARS_PUT,
                "{\"name\":\"days\",\"holidays\":[{\"date\":\"2000-01-01\"},"
                "{\"date\":\"2200-01-01\"}]}",
                error) &&
           tell_many(server, SC_SUBJECT_JOBS_PUT, count, job_of, cron, error);
}

/* Until each job's run has sent its command, which it does only once it is stored. */
static bool hear_firings(struct server *server, natsSubscription *commands, int count,
                         struct sc_error *error)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int heard = 0; heard < count; heard++) {
        natsMsg *command = NULL;
        if (natsSubscription_NextMsg(&command, commands, PATIENCE_MS) != NATS_OK)
            return sc_fail(error, SC_CODE_UNAVAILABLE, "only %d jobs fired", heard);
        bool is_new =
            g_hash_table_add(ids, g_strdup(sc_message_header(command, SC_HEADER_INSTANCE_ID)));
        natsConnection_PublishString(server->nats, natsMsg_GetReply(command), "1");
        sc_message_free(command);
        if (!is_new)
            return sc_fail(error, SC_CODE_INVALID, "a job fired twice");
    }
    return true;
}

/* Jobs are first put for a distant day, which shows how long it takes to put them. */
static bool aim_jobs(struct server *server, int count, int64_t *due_ns, struct sc_error *error)
{
    int64_t began_ns = sc_wall_clock_ns();
    if (!put_jobs(server, count, "0 0 29 2 *", error))
        return false;
    int64_t due_s = (sc_wall_clock_ns() + 3 * (sc_wall_clock_ns() - began_ns)) / SC_SECOND + 2;
    *due_ns = due_s * SC_SECOND;
    g_autofree char *cron = g_strdup_printf("%d %d %d * * *", (int)(due_s % 60),
                                            (int)(due_s / 60 % 60), (int)(due_s / 3600 % 24));
    return put_jobs(server, count, cron, error) &&
           (sc_wall_clock_ns() < *due_ns ||
            sc_fail(error, SC_CODE_UNAVAILABLE, "the jobs were due before all had been put"));
}

static bool time_busy_second(const struct trials *trials, int round, struct sc_error *error)
{
    g_autoptr(server_t) server = start_scheduler(trials, error);
    if (!server ||
        !tell(server, SC_SUBJECT_DEFINITIONS_PUT,
              "{\"type\":\"fired\",\"steps\":[{\"name\":\"a\",\"subject\":\"" STEP_SUBJECT "\"}]}",
              error))
        return false;
    natsSubscription *commands = NULL;
    natsConnection_SubscribeSync(&commands, server->nats, STEP_SUBJECT);
    int64_t due_ns;
    bool fired = aim_jobs(server, trials->load, &due_ns, error);
    int64_t cpu_ns = cpu_ns_of(server->process);
    fired = fired && hear_firings(server, commands, trials->load, error);
    if (fired)
        printf("%-8d%12.2f%16.2f\n", round, (double)(sc_wall_clock_ns() - due_ns) / SC_SECOND,
               (double)(cpu_ns_of(server->process) - cpu_ns) / SC_SECOND);
    natsSubscription_Destroy(commands);
    return fired;
}

/* ---- Requests ---- */

struct request_row {
    const char *name, *subject, *body;
    const char *undo_subject, *undo_body; /* may be NULL */
};
enum { REQUESTS = 11 };

static bool time_request(struct server *server, const struct request_row *row, int rounds,
                         double *median_ms, struct sc_error *error)
{
    g_autofree double *times_ms = g_new(double, (size_t)rounds);
    for (int i = 0; i < rounds; i++) {
        SC_ARENA(arena);
        if (!ask_timed(server, row->subject, row->body, &times_ms[i], &arena, error).text ||
            (row->undo_subject && !tell(server, row->undo_subject, row->undo_body, error)))
            return false;
    }
    *median_ms = median_of(times_ms, rounds);
    return true;
}

static bool time_requests(const struct trials *trials, int divisor, const char **names,
                          double *times_ms, struct sc_error *error)
{
    SC_ARENA(arena);
    const char *job = "{\"name\":\"busy\"}";
    struct sc_time_text until = sc_instant_text(
        1600000000 * SC_SECOND + (SC_BACKFILL_FIRINGS_MAX / divisor - 1) * SC_MINUTE);
    const char *range =
        json_printf(&arena, "'name':'busy','from':'2020-09-13T12:26:00Z','until':'%s'", until.text);
    const struct request_row rows[REQUESTS] = {
        {"put a calendar", SC_SUBJECT_CALENDARS_PUT,
         calendar_of("long", SC_CALENDAR_DATES_MAX / divisor, &arena), NULL, NULL},
        {"put the calendar of all jobs", SC_SUBJECT_CALENDARS_PUT, calendar_of("days", 10, &arena),
         NULL, NULL},
        {"get a page of a calendar", SC_SUBJECT_CALENDARS_GET, "{\"name\":\"long\"}", NULL, NULL},
        {"list the calendars", SC_SUBJECT_CALENDARS_LIST, "{}", NULL, NULL},
        {"put a job", SC_SUBJECT_JOBS_PUT,
         json_printf(&arena, "{'name':'busy','cron':'* * * 9 *','time_zone':'Europe/London',"
                             "'calendars':['days'],'subject':'bench.unheard'}"),
         NULL, NULL},
        {"backfill, as a dry run", SC_SUBJECT_JOBS_BACKFILL,
         json_printf(&arena, "{%s,'dry_run':true}", range), NULL, NULL},
        {"backfill", SC_SUBJECT_JOBS_BACKFILL, json_printf(&arena, "{%s}", range),
         SC_SUBJECT_JOBS_CANCEL_BACKFILL, job},
        {"get a job, with its next", SC_SUBJECT_JOBS_GET, job, NULL, NULL},
        {"pause a job", SC_SUBJECT_JOBS_PAUSE, job, SC_SUBJECT_JOBS_RESUME, job},
        {"a page of its history", SC_SUBJECT_JOBS_HISTORY, job, NULL, NULL},
        {"a page of jobs", SC_SUBJECT_JOBS_LIST, "{\"prefix\":\"job-5\"}", NULL, NULL},
    };
    g_autoptr(server_t) server = start_scheduler(trials, error);
    bool timed = server && put_jobs(server, trials->load / divisor, "0 0 29 2 *", error);
    for (int i = 0; timed && i < REQUESTS; i++) {
        names[i] = rows[i].name;
        timed = time_request(server, &rows[i], trials->rounds, &times_ms[i], error);
    }
    return timed;
}

bool measure_schedules(const struct trials *trials, struct sc_error *error)
{
    printf("%d schedules, due in one second\n%-8s%12s%16s\n", trials->load, "round", "all in s",
           "server's CPU s");
    for (int round = 1; round <= trials->rounds; round++) {
        if (!time_busy_second(trials, round, error))
            return false;
    }
    const char *names[REQUESTS];
    double small_ms[REQUESTS], large_ms[REQUESTS];
    if (!time_requests(trials, 10, names, small_ms, error) ||
        !time_requests(trials, 1, names, large_ms, error))
        return false;
    printf("\nMilliseconds with %d jobs, %d dates and %d firings to backfill\n%-30s%10s%10s\n",
           trials->load, SC_CALENDAR_DATES_MAX, SC_BACKFILL_FIRINGS_MAX, "", "a tenth", "all");
    for (int i = 0; i < REQUESTS; i++)
        printf("%-30s%10.1f%10.1f\n", names[i], small_ms[i], large_ms[i]);
    return true;
}
