#include "scheduler/jobs.h"

#include "engine/runtime/zone.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "scheduler/timetable.h"

/* What a message needs beside a body or a page of jobs: a firing's headers, or a cursor. */
enum { ENVELOPE_BYTES_MAX = 512 };

/* Borrowed from a request. */
struct job {
    const char *name, *cron, *time_zone, *subject;
    struct sc_span body;
};

/* ---- Changing ---- */

/* A firing is published with the scheduler's own permissions, whoever stored the job. */
static const char *job_subject_fault(const char *subject)
{
    if (strcmp(subject, SC_SUBJECT_START) == 0)
        return "must not be the engine's start, which the scheduler never publishes; name a "
               "trigger, which gives each firing a run of its own";
    if (g_str_has_prefix(subject, SC_SCHEDULER_PREFIX) || g_str_has_suffix(subject, ".v1.presence"))
        return "must not be under " SC_SCHEDULER_PREFIX ", nor a role's presence";
    return g_str_equal(subject, SC_SUBJECT_WORKFLOW_TRIGGER) ? NULL
                                                             : sc_command_subject_fault(subject);
}

static bool read_job(struct request *request, struct job *job)
{
    struct sc_reader *reader = &request->reader;
    job->name = sc_read_text(reader, "name", SC_REQUIRED, sc_id_fault);
    job->cron = sc_read_text(reader, "cron", SC_REQUIRED, NULL);
    job->time_zone = sc_read_text(reader, "time_zone", SC_OPTIONAL, NULL);
    job->subject = sc_read_text(reader, "subject", SC_REQUIRED, job_subject_fault);
    job->body = sc_read_payload(reader, "body");
    if (!sc_reader_finish(reader))
        return false;
    if (!job->time_zone)
        job->time_zone = ZONE_DEFAULT;
    if (!job->body.text)
        job->body = SC_LITERAL("{}");
    if (job->body.length + ENVELOPE_BYTES_MAX > request->answer_bytes_max)
        return sc_reader_refuse(reader, "body", SC_CODE_TOO_LARGE,
                                "would not fit, with a firing's headers, in the broker's "
                                "max_payload of %zu bytes",
                                request->answer_bytes_max);
    struct timetable timetable;
    return timetable_parse(job->cron, job->time_zone, &timetable, &request->error);
}

static bool is_stored(struct db *db, const struct job *job)
{
    g_auto(db_rows) row = db_query(
        db, "SELECT body FROM jobs WHERE name = ? AND cron = ? AND time_zone = ? AND subject = ?",
        DB_TEXT(job->name), DB_TEXT(job->cron), DB_TEXT(job->time_zone), DB_TEXT(job->subject));
    return db_next(&row) && sc_json_equal(db_span(&row, 0), job->body);
}

static void store(struct firings *firings, struct db *db, const struct job *job)
{
    int64_t now_ns = sc_wall_clock_ns();
    firings_settle(firings, job->name, now_ns);
    db_run(db,
           "INSERT INTO jobs (name, cron, time_zone, subject, body, settled_until)"
           " VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET cron = ?2, time_zone = ?3,"
           " subject = ?4, body = ?5, settled_until = max(settled_until, ?6)",
           DB_TEXT(job->name), DB_TEXT(job->cron), DB_TEXT(job->time_zone), DB_TEXT(job->subject),
           DB_SPAN(job->body), DB_INT(now_ns));
    firings_follow_edit(firings, job->name);
}

bool jobs_put(struct firings *firings, struct request *request)
{
    struct job job;
    if (!read_job(request, &job))
        return false;
    bool changed = !is_stored(request->db, &job);
    if (changed)
        store(firings, request->db, &job);
    sc_add_text(request->answer, "name", job.name);
    cJSON_AddBoolToObject(request->answer, "changed", changed);
    sc_add_instant(
        request->answer, "next_at",
        db_scalar(request->db, "SELECT due_at FROM jobs WHERE name = ?", DB_TEXT(job.name)));
    return true;
}

bool jobs_remove(struct firings *firings, struct request *request)
{
    const char *name = sc_read_text(&request->reader, "name", SC_REQUIRED, sc_id_fault);
    if (!sc_reader_finish(&request->reader))
        return false;
    bool removed = db_run(request->db, "DELETE FROM jobs WHERE name = ?", DB_TEXT(name)) > 0;
    firings_abandon(firings, name);
    cJSON_AddBoolToObject(request->answer, "removed", removed);
    return true;
}

/* ---- Listing ---- */

static cJSON *describe_last_firing(struct db *db, const char *job)
{
    g_auto(db_rows) row = db_query(db,
                                   "SELECT scheduled_at, as_of, answered_at, code, message"
                                   " FROM firings WHERE job = ? ORDER BY scheduled_at DESC LIMIT 1",
                                   DB_TEXT(job));
    if (!db_next(&row))
        return cJSON_CreateNull();
    const char *answered_state = db_text(&row, 3) ? "refused" : "accepted";
    cJSON *firing = cJSON_CreateObject();
    sc_add_text(firing, "id", firing_id(job, db_int(&row, 0)).text);
    sc_add_instant(firing, "scheduled_at", db_int(&row, 0));
    sc_add_text(firing, "as_of", db_text(&row, 1));
    sc_add_text(firing, "state", db_int(&row, 2) != 0 ? answered_state : "unanswered");
    sc_add_instant(firing, "answered_at", db_int(&row, 2));
    sc_add_text(firing, "code", db_text(&row, 3));
    sc_add_text(firing, "message", db_text(&row, 4));
    return firing;
}

/* As JSON text, which the caller frees. */
static char *describe_job(const db_rows *row)
{
    cJSON *job = cJSON_CreateObject();
    sc_add_text(job, "name", db_text(row, 0));
    sc_add_text(job, "cron", db_text(row, 1));
    sc_add_text(job, "time_zone", db_text(row, 2));
    sc_add_text(job, "subject", db_text(row, 3));
    sc_add_json(job, "body", db_span(row, 4));
    sc_add_instant(job, "next_at", db_int(row, 5));
    sc_add_integer(job, "unanswered", db_int(row, 6));
    cJSON_AddItemToObject(job, "last_firing", describe_last_firing(row->db, db_text(row, 0)));
    char *text = cJSON_PrintUnformatted(job);
    cJSON_Delete(job);
    return text;
}

/* Returns the name of the first job that it leaves out, until the rows move on, or NULL. */
static const char *fill_page(struct request *request, db_rows *rows, const char *prefix,
                             int64_t limit)
{
    cJSON *jobs = cJSON_AddArrayToObject(request->answer, "jobs");
    size_t bytes = ENVELOPE_BYTES_MAX;
    for (int64_t count = 0; db_next(rows) && g_str_has_prefix(db_text(rows, 0), prefix); count++) {
        g_autofree char *job = describe_job(rows);
        bytes += strlen(job) + strlen(",");
        if (count == limit || (count > 0 && bytes > request->answer_bytes_max))
            return db_text(rows, 0);
        cJSON_AddItemToArray(jobs, cJSON_CreateRaw(job));
    }
    return NULL;
}

bool jobs_list(void *context G_GNUC_UNUSED, struct request *request)
{
    struct sc_reader *reader = &request->reader;
    const char *prefix = sc_read_text(reader, "prefix", SC_OPTIONAL, NULL);
    const char *cursor = sc_read_text(reader, "cursor", SC_OPTIONAL, NULL);
    int64_t limit = sc_read_integer(reader, "limit", 1, SC_PAGE_MAX, SC_PAGE_DEFAULT);
    if (!sc_reader_finish(reader))
        return false;
    prefix = prefix ? prefix : "";
    g_auto(db_rows) rows =
        db_query(request->db,
                 "SELECT name, cron, time_zone, subject, body, due_at, (SELECT count(*) FROM"
                 " firings WHERE job = name AND answered_at IS NULL) FROM jobs WHERE name >= ?"
                 " ORDER BY name",
                 DB_TEXT(g_strcmp0(cursor, prefix) > 0 ? cursor : prefix));
    sc_add_text(request->answer, "cursor", fill_page(request, &rows, prefix, limit));
    return true;
}
