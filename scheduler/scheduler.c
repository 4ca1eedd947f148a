#include "scheduler/scheduler.h"

#include <unistd.h>

#include "engine/runtime/log.h"
#include "engine/runtime/outbox.h"
#include "proto/schedules.h"
#include "proto/times.h"
#include "scheduler/backfill.h"
#include "scheduler/calendars.h"
#include "scheduler/firings.h"
#include "scheduler/jobs.h"
#include "scheduler/views.h"

extern const char scheduler_schema_sql[];

/* Timers run on the monotonic clock and jobs on the wall clock, so no wait is longer than this. */
static const int64_t wait_max_ns = SC_SECOND;

static struct sc_time_text in_seconds(int64_t duration_ns)
{
    return sc_duration_text((duration_ns + SC_SECOND / 2) / SC_SECOND * SC_SECOND);
}

static void warn_if_clock_is_behind(struct db *db, int64_t now_ns)
{
    int64_t settled_ns = db_scalar(db, "SELECT max(settled_until) FROM jobs", DB_NO_VALUES);
    if (settled_ns > now_ns + CLOCK_JUMP_MIN_NS)
        log_warning("scheduler",
                    "jobs have seen the clock at %s, and do not fire again before that; if it was "
                    "wrong then, remove them and put them again",
                    sc_instant_text(settled_ns).text);
}

static void notice_jump(struct scheduler *scheduler, int64_t now_ns)
{
    int64_t jump_ns = now_ns - sc_monotonic_ns() - scheduler->wall_lead_ns;
    scheduler->wall_lead_ns += jump_ns;
    if (ABS(jump_ns) < CLOCK_JUMP_MIN_NS)
        return;
    log_warning("scheduler", "the wall clock jumped %s by %s", jump_ns > 0 ? "forward" : "back",
                in_seconds(ABS(jump_ns)).text);
    warn_if_clock_is_behind(scheduler->db, now_ns);
}

static void fire_due(void *context)
{
    struct scheduler *scheduler = context;
    if (!scheduler->outbox)
        return;
    int64_t now_ns = sc_wall_clock_ns();
    notice_jump(scheduler, now_ns);
    firings_fire_due(scheduler, now_ns);
}

/* Any turn may have moved the next firing: by an edit, an answer or a firing. */
static void set_alarm(void *context)
{
    struct scheduler *scheduler = context;
    if (!scheduler->outbox)
        return;
    int64_t wait_ns = firings_next_due(scheduler) - sc_wall_clock_ns();
    int64_t due_ns = sc_monotonic_ns() + CLAMP(wait_ns, 0, wait_max_ns);
    service_set_timer(scheduler->service, &scheduler->alarm, due_ns);
}

static const struct service_role role = {
    .name = "scheduler",
    .presence_subject = SC_SUBJECT_SCHEDULER_PRESENCE,
    .migrations = (const char *const[]){engine_runtime_outbox_sql, scheduler_schema_sql, NULL},
    .turn_begins = fire_due,
    .turn_ends = set_alarm,
};

struct scheduler *scheduler_open(struct host *host, struct sc_error *error)
{
    struct scheduler *scheduler = g_new0(struct scheduler, 1);
    scheduler->data_dir = host->data_dir;
    scheduler->service = service_open(host, &role, scheduler, error);
    if (!scheduler->service)
        g_clear_pointer(&scheduler, g_free);
    return scheduler;
}

static char *marker_path(const struct scheduler *scheduler)
{
    return g_build_filename(scheduler->data_dir, SCHEDULER_RESTORE_MARKER, NULL);
}

static void resume(void *context, struct db *db)
{
    struct scheduler *scheduler = context;
    int64_t now_ns = sc_wall_clock_ns();
    scheduler->wall_lead_ns = now_ns - sc_monotonic_ns();
    warn_if_clock_is_behind(db, now_ns);
    scheduler->db = db;
    firings_resume(scheduler);
    g_autofree char *marker = marker_path(scheduler);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
        firings_pass_over_doubtful(scheduler);
}

bool scheduler_start(struct scheduler *scheduler, struct sc_error *error)
{
    struct service *service = scheduler->service;
    if (!service_start(service, error))
        return false;
    if (!service_call(service, resume, scheduler))
        return sc_fail(error, SC_CODE_UNAVAILABLE, "the scheduler stopped as it was starting");
    g_autofree char *marker = marker_path(scheduler);
    unlink(marker);
    service_route(service, SC_SUBJECT_JOBS_PUT, jobs_put);
    service_route(service, SC_SUBJECT_JOBS_REMOVE, jobs_remove);
    service_route(service, SC_SUBJECT_JOBS_PAUSE, jobs_pause);
    service_route(service, SC_SUBJECT_JOBS_RESUME, jobs_resume);
    service_route(service, SC_SUBJECT_JOBS_BACKFILL, backfill);
    service_route(service, SC_SUBJECT_JOBS_CANCEL_BACKFILL, backfill_cancel);
    service_route(service, SC_SUBJECT_CALENDARS_PUT, calendars_put);
    service_route(service, SC_SUBJECT_CALENDARS_REMOVE, calendars_remove);
    service_route_query(service, SC_SUBJECT_JOBS_GET, views_get_job);
    service_route_query(service, SC_SUBJECT_JOBS_LIST, views_list_jobs);
    service_route_query(service, SC_SUBJECT_JOBS_HISTORY, views_list_history);
    service_route_query(service, SC_SUBJECT_CALENDARS_GET, calendars_get);
    service_route_query(service, SC_SUBJECT_CALENDARS_LIST, calendars_list);
    return true;
}

void scheduler_close(struct scheduler *scheduler)
{
    if (!scheduler)
        return;
    service_stop(scheduler->service);
    outbox_close(scheduler->outbox);
    service_close(scheduler->service);
    g_free(scheduler);
}
