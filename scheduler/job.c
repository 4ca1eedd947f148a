#include "scheduler/job.h"

#include "engine/runtime/zone.h"
#include "proto/schedules.h"
#include "scheduler/holidays.h"

static bool is_holiday(void *context, const char *date)
{
    const struct job *job = context;
    g_autofree char *holiday = holiday_on(job->db, job->schedule.calendars, date);
    return holiday != NULL;
}

static void work_out_timetable(struct job *job, struct sc_arena *arena)
{
    struct sc_error error;
    if (!timetable_parse(job->schedule.cron, job->schedule.time_zone, &job->timetable, &error)) {
        job->fault = sc_arena_printf(arena, "it cannot fire: %s", error.message);
    } else if (!g_str_equal(job->schedule.calendars, "[]")) {
        job->timetable.is_holiday = is_holiday;
        job->timetable.context = job;
    }
}

struct job *job_find(struct db *db, const char *name, struct sc_arena *arena)
{
    g_auto(db_rows) row =
        db_query(db,
                 "SELECT subject, cron, time_zone, catch_up, catch_up_limit, calendars,"
                 " settled_until, paused_at FROM jobs WHERE name = ?",
                 DB_TEXT(name));
    struct job *job = db_next(&row) ? sc_arena_alloc(arena, sizeof *job) : NULL;
    if (!job)
        return NULL;
    *job = (struct job){
        .db = db,
        .name = sc_arena_copy(arena, sc_span_of(name)),
        .subject = sc_arena_copy(arena, db_span(&row, 0)),
        .schedule.cron = sc_arena_copy(arena, db_span(&row, 1)),
        .schedule.time_zone = sc_arena_copy(arena, db_span(&row, 2)),
        .schedule.catch_up = (enum catch_up)sc_word_value(&catch_ups, db_text(&row, 3)),
        .schedule.catch_up_limit = db_int(&row, 4),
        .schedule.calendars = sc_arena_copy(arena, db_span(&row, 5)),
        .settled_ns = db_int(&row, 6),
        .paused_ns = db_int(&row, 7),
    };
    work_out_timetable(job, arena);
    return job;
}

struct job *job_of_request(struct request *request)
{
    const char *name = sc_read_text(&request->reader, "name", SC_REQUIRED, sc_id_fault);
    if (!sc_reader_finish(&request->reader))
        return NULL;
    struct job *job = job_find(request->db, name, &request->arena);
    if (job)
        return job;
    struct sc_error *error = &request->error;
    const char *of_report = sc_arena_printf(&request->arena, SC_REPORT_JOB_PREFIX "%s", name);
    sc_error_set(error, SC_CODE_NOT_FOUND, "no job is named \"%s\"", name);
    if (job_find(request->db, of_report, &request->arena))
        sc_error_set(error, error->code, "%s; that report's is \"%s\"", error->message, of_report);
    return NULL;
}

struct sc_span job_body(const struct job *job, struct sc_arena *arena)
{
    g_auto(db_rows) row =
        db_query(job->db, "SELECT body FROM bodies WHERE job = ?", DB_TEXT(job->name));
    return db_next(&row) ? sc_span_of(sc_arena_copy(arena, db_span(&row, 0))) : SC_JSON_NULL_TEXT;
}

int64_t job_first_owed(const struct job *job)
{
    return job->fault ? TIMETABLE_NEVER : timetable_next(&job->timetable, job->settled_ns);
}

char *job_doubt(const struct job *job, int64_t instant_ns)
{
    if (!job->timetable.is_holiday)
        return NULL;
    return holidays_doubt(job->db, job->schedule.calendars,
                          zone_date_text(job->timetable.zone, instant_ns).text);
}
