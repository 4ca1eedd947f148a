#include "scheduler/backfill.h"

#include <inttypes.h>

#include "engine/runtime/zone.h"
#include "proto/schedules.h"
#include "scheduler/firings.h"

/* What a range holds. */
struct survey {
    int64_t instants_ns[SC_BACKFILL_FIRINGS_MAX]; /* those to fire */
    int64_t count, made_before, on_holidays;
};

/* An instant, or for a date its noon in UTC. */
static bool parse_bound(const char *text, int64_t *instant_ns)
{
    g_autofree char *instant = g_strconcat(text, sc_date_valid(text) ? "T12:00:00Z" : "", NULL);
    /* A history has no way to state an earlier one. */
    return sc_instant_parse(instant, instant_ns) && *instant_ns > 2 * SC_DAY;
}

static const char *bound_fault(const char *text)
{
    int64_t instant_ns;
    return parse_bound(text, &instant_ns) ? NULL
                                          : "must be a date (2026-03-31) or an instant "
                                            "(2026-03-31T18:30:00Z), from 1970-01-03 on";
}

/* A date stands for the moment that `edge` picks from that day in the job's zone. */
static int64_t bound_of(const struct job *job, const char *text,
                        int64_t (*edge)(const struct timetable *, int64_t))
{
    int64_t instant_ns;
    if (!parse_bound(text, &instant_ns) || !sc_date_valid(text))
        return instant_ns;
    int64_t offset_s = zone_offset_s(job->timetable.zone, instant_ns / SC_SECOND);
    return edge(&job->timetable, instant_ns - offset_s * SC_SECOND);
}

static bool take_survey(const struct job *job, int64_t from_ns, int64_t until_ns,
                        struct survey *survey, struct sc_error *error)
{
    const struct timetable *timetable = &job->timetable;
    g_autoptr(GHashTable) fired = history_fired(job);
    int64_t room = SC_BACKFILL_FIRINGS_MAX - history_unanswered(job, LANE_BACKFILL);
    int64_t first_ns = timetable_next(timetable, from_ns - 1);
    for (int64_t at_ns = first_ns; at_ns <= until_ns; at_ns = timetable_next(timetable, at_ns)) {
        if (timetable_on_holiday(timetable, at_ns)) {
            int64_t end_ns = MIN(timetable_day_end(timetable, at_ns), until_ns);
            survey->on_holidays += timetable_count(timetable, at_ns, end_ns);
            at_ns = end_ns;
        } else if (g_hash_table_contains(fired, &at_ns)) {
            survey->made_before++;
        } else if (survey->count < room) {
            survey->instants_ns[survey->count++] = at_ns;
        } else {
            return sc_fail(error, SC_CODE_TOO_LARGE,
                           "the range holds %" PRId64 " firings; at most %d of a job's may wait to "
                           "be backfilled, and there is room for %" PRId64 ", so end it before %s",
                           timetable_count(timetable, first_ns, until_ns), SC_BACKFILL_FIRINGS_MAX,
                           room, sc_instant_text(at_ns).text);
        }
    }
    return true;
}

static void describe(cJSON *answer, const struct job *job, const struct survey *survey)
{
    int64_t first_ns = survey->instants_ns[0];
    int64_t last_ns = survey->instants_ns[MAX(survey->count, 1) - 1];
    g_autofree char *doubt = NULL;
    for (int64_t i = 0; i < survey->count && !doubt; i++)
        doubt = job_doubt(job, survey->instants_ns[i]);
    sc_add_integer(answer, "count", survey->count);
    sc_add_instant(answer, "first", first_ns);
    sc_add_instant(answer, "last", last_ns);
    sc_add_integer(answer, "made_before", survey->made_before);
    sc_add_integer(answer, "on_holidays", survey->on_holidays);
    sc_add_text(answer, "warning", doubt);
}

static void enqueue(struct scheduler *scheduler, const struct job *job, const struct survey *survey)
{
    bool idle = history_unanswered(job, LANE_BACKFILL) == 0;
    for (int64_t i = 0; i < survey->count; i++) {
        g_autofree char *doubt = job_doubt(job, survey->instants_ns[i]);
        history_add_firing(job, survey->instants_ns[i], REASON_BACKFILL, doubt);
    }
    if (idle)
        firings_send(scheduler, job, LANE_BACKFILL);
}

bool backfill(void *context, struct request *request)
{
    struct sc_reader *reader = &request->reader;
    const char *from = sc_read_text(reader, "from", SC_REQUIRED, bound_fault);
    const char *until = sc_read_text(reader, "until", SC_OPTIONAL, bound_fault);
    bool dry_run = sc_read_boolean(reader, "dry_run", false);
    struct job *job = job_of_request(request);
    if (!job)
        return false;
    if (job->fault)
        return sc_reader_refuse(reader, "name", SC_CODE_CONFLICT, "%s", job->fault);

    int64_t now_ns = sc_wall_clock_ns();
    int64_t from_ns = bound_of(job, from, timetable_day_start);
    int64_t until_ns = until ? MIN(bound_of(job, until, timetable_day_end), now_ns) : now_ns;
    if (from_ns > until_ns)
        return sc_reader_refuse(reader, "from", SC_CODE_INVALID, "%s",
                                from_ns > now_ns ? "is in the future, and a backfill fires the past"
                                                 : "is after `until`");
    /* Or the schedule could later fire what the backfill has. */
    if (!dry_run && job_first_owed(job) <= until_ns)
        firings_settle(context, job, now_ns);
    struct survey survey = {0};
    if (!take_survey(job, from_ns, until_ns, &survey, &request->error))
        return false;
    if (!dry_run)
        enqueue(context, job, &survey);
    describe(request->answer, job, &survey);
    return true;
}

bool backfill_cancel(void *context, struct request *request)
{
    const struct job *job = job_of_request(request);
    if (!job)
        return false;
    firings_withdraw(context, job->name, LANE_BACKFILL);
    sc_add_integer(request->answer, "cancelled", history_cancel(job, LANE_BACKFILL));
    return true;
}
