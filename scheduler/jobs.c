#include "scheduler/jobs.h"

#include "proto/reports.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "scheduler/firings.h"
#include "scheduler/holidays.h"
#include "scheduler/views.h"

enum { FIRING_HEADERS_BYTES_MAX = 512 };

/* What a request wants a job to be, borrowed from it. */
struct wish {
    const char *name, *subject;
    struct schedule schedule;
    struct sc_span body;
};

/* A firing is published with the scheduler's own permissions, whoever stored the job. */
static const char *job_subject_fault(const char *subject)
{
    if (strcmp(subject, SC_SUBJECT_START) == 0)
        return "must not be the engine's start, which the scheduler never publishes; name a "
               "trigger, which gives each firing a run of its own";
    bool is_trigger = g_str_equal(subject, SC_SUBJECT_WORKFLOW_TRIGGER) ||
                      g_str_equal(subject, SC_REPORT_SUBJECT_TRIGGER);
    return is_trigger ? NULL : sc_outbound_subject_fault(subject);
}

static bool is_reports(const char *name)
{
    return g_str_has_prefix(name, SC_REPORT_JOB_PREFIX);
}

/* Finishes the reader. Like a workflow's owner, this guards against mistakes. */
static bool finish_as_owner(struct sc_reader *reader, const char *name)
{
    const char *owner = sc_read_text(reader, "owner", SC_OPTIONAL, sc_name_fault);
    if (!sc_reader_finish(reader))
        return false;
    if (!is_reports(name))
        return !owner || sc_reader_refuse(reader, "owner", SC_CODE_INVALID,
                                          "only the jobs of reports have one");
    return g_strcmp0(owner, SC_REPORT_OWNER) == 0 ||
           sc_reader_refuse(reader, "name", SC_CODE_CONFLICT,
                            "\"%s\" is kept for the `schedule` in that report's definition; change "
                            "the definition, or pause the job",
                            name);
}

/* A definition is stored before we hear of it. To refuse its job would leave the report with no
 * schedule, so that job is taken, and carries a warning. */
static bool check_calendars(struct request *request, const struct wish *wish)
{
    g_autofree char *unknown = holidays_unknown_calendar(request->db, wish->schedule.calendars);
    return !unknown || is_reports(wish->name) ||
           sc_reader_refuse(&request->reader, "calendars", SC_CODE_NOT_FOUND,
                            "no calendar is named \"%s\"; store it with `engine-ctl calendar put`",
                            unknown);
}

static bool read_wish(struct request *request, struct wish *wish)
{
    struct sc_reader *reader = &request->reader;
    wish->name = sc_read_text(reader, "name", SC_REQUIRED, sc_id_fault);
    wish->schedule = schedule_read(reader);
    wish->subject = sc_read_text(reader, "subject", SC_REQUIRED, job_subject_fault);
    wish->body = sc_read_payload(reader, "body");
    if (!finish_as_owner(reader, wish->name))
        return false;
    if (!wish->body.text)
        wish->body = SC_LITERAL("{}");
    if (wish->body.length + FIRING_HEADERS_BYTES_MAX > request->answer_bytes_max)
        return sc_reader_refuse(reader, "body", SC_CODE_TOO_LARGE,
                                "would not fit, with a firing's headers, in the broker's "
                                "max_payload of %zu bytes",
                                request->answer_bytes_max);
    return check_calendars(request, wish);
}

static bool is_as_wished(const struct job *job, const struct wish *wish, struct sc_arena *arena)
{
    const struct schedule *old = &job->schedule, *wished = &wish->schedule;
    return g_str_equal(old->cron, wished->cron) && g_str_equal(old->time_zone, wished->time_zone) &&
           old->catch_up == wished->catch_up && old->catch_up_limit == wished->catch_up_limit &&
           g_str_equal(old->calendars, wished->calendars) &&
           g_str_equal(job->subject, wish->subject) &&
           sc_json_equal(job_body(job, arena), wish->body);
}

/* An old row keeps its pause, and how far it is settled. */
static void store(struct db *db, const struct wish *wish, int64_t now_ns)
{
    const struct schedule *schedule = &wish->schedule;
    db_run(db,
           "INSERT INTO jobs (name, cron, time_zone, catch_up, catch_up_limit, calendars, subject,"
           " settled_until) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET cron = ?2,"
           " time_zone = ?3, catch_up = ?4, catch_up_limit = ?5, calendars = ?6, subject = ?7",
           DB_TEXT(wish->name), DB_TEXT(schedule->cron), DB_TEXT(schedule->time_zone),
           DB_TEXT(sc_word(&catch_ups, (int)schedule->catch_up)), DB_INT(schedule->catch_up_limit),
           DB_TEXT(schedule->calendars), DB_TEXT(wish->subject), DB_INT(now_ns));
    db_run(db, "REPLACE INTO bodies VALUES (?, ?)", DB_TEXT(wish->name), DB_SPAN(wish->body));
}

bool jobs_put(void *context, struct request *request)
{
    struct wish wish;
    if (!read_wish(request, &wish))
        return false;
    int64_t now_ns = sc_wall_clock_ns();
    struct job *old = job_find(request->db, wish.name, &request->arena);
    bool changed = !old || !is_as_wished(old, &wish, &request->arena);
    if (changed && old)
        firings_settle(context, old, now_ns);
    if (changed)
        store(request->db, &wish, now_ns);
    struct job *job = job_find(request->db, wish.name, &request->arena);
    if (!job)
        return sc_fail(&request->error, SC_CODE_UNAVAILABLE, "the job could not be stored");
    if (changed) {
        firings_replan(job);
        firings_send(context, job, LANE_SCHEDULE);
        firings_send(context, job, LANE_BACKFILL);
    }
    cJSON_AddBoolToObject(request->answer, "created", !old);
    cJSON_AddBoolToObject(request->answer, "changed", changed);
    views_add_job(request->answer, job);
    return true;
}

bool jobs_remove(void *context, struct request *request)
{
    const char *name = sc_read_text(&request->reader, "name", SC_REQUIRED, sc_id_fault);
    if (!finish_as_owner(&request->reader, name))
        return false;
    bool removed = db_run(request->db, "DELETE FROM jobs WHERE name = ?", DB_TEXT(name)) > 0;
    firings_abandon(context, name);
    cJSON_AddBoolToObject(request->answer, "removed", removed);
    return true;
}

static bool set_paused(struct scheduler *scheduler, struct request *request, bool paused)
{
    struct job *job = job_of_request(request);
    if (!job)
        return false;
    bool changed = paused != (job->paused_ns != 0);
    if (changed) {
        int64_t now_ns = sc_wall_clock_ns();
        firings_settle(scheduler, job, now_ns);
        job->paused_ns = paused ? now_ns : 0;
        db_run(request->db, "UPDATE jobs SET paused_at = nullif(?, 0) WHERE name = ?",
               DB_INT(job->paused_ns), DB_TEXT(job->name));
        firings_replan(job);
    }
    cJSON_AddBoolToObject(request->answer, "changed", changed);
    views_add_job(request->answer, job);
    return true;
}

bool jobs_pause(void *context, struct request *request)
{
    return set_paused(context, request, true);
}

bool jobs_resume(void *context, struct request *request)
{
    return set_paused(context, request, false);
}
