#include "scheduler/firings.h"

#include <inttypes.h>
#include <stdio.h>

#include "engine/runtime/log.h"
#include "engine/runtime/zone.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "scheduler/holidays.h"

enum { TURN_FIRINGS_MAX = 512 };

/* A firing that a busy machine delays is late; one that is later than this was missed. */
static const int64_t lateness_max_ns = 10 * SC_SECOND;

struct firing_id firing_id(const char *job, int64_t scheduled_ns)
{
    struct sc_time_text instant = sc_instant_text(scheduled_ns);
    g_autofree char *digest = NULL;
    if (strlen(job) + strlen("@") + strlen(instant.text) > SC_ID_BYTES_MAX)
        digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, job, -1);
    struct firing_id id;
    snprintf(id.text, sizeof id.text, "%s@%s", digest ? digest : job, instant.text);
    return id;
}

/* The names that a query finds, copied so that their rows may be changed. */
static GPtrArray *names_in(db_rows rows)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    while (db_next(&rows))
        g_ptr_array_add(names, g_strdup(db_text(&rows, 0)));
    db_rows_close(&rows);
    return names;
}

static bool is_held_up(const struct job *job)
{
    return job->paused_ns != 0 || history_unanswered(job, LANE_SCHEDULE) >= FIRINGS_UNANSWERED_MAX;
}

void firings_replan(const struct job *job)
{
    int64_t due_ns = is_held_up(job) ? TIMETABLE_NEVER : job_first_owed(job);
    db_run(job->db,
           "UPDATE jobs SET due_at = ?2, settled_until = ?3 WHERE name = ?1"
           " AND (due_at IS NOT ?2 OR settled_until != ?3)",
           DB_TEXT(job->name), due_ns == TIMETABLE_NEVER ? DB_NULL : DB_INT(due_ns),
           DB_INT(job->settled_ns));
}

/* ---- Sending ---- */

/* In the outbox: the lane's digit, and then the job's name. The caller frees it. */
static char *key_of(const char *job, enum lane lane)
{
    return g_strdup_printf("%d%s", (int)lane, job);
}

void firings_send(struct scheduler *scheduler, const struct job *job, enum lane lane)
{
    struct pending firing = history_first_unanswered(job, lane);
    if (firing.number == 0)
        return;
    SC_ARENA(arena);
    g_autofree char *key = key_of(job->name, lane);
    struct firing_id id = firing_id(job->name, firing.scheduled_ns);
    struct sc_time_text scheduled_at = sc_instant_text(firing.scheduled_ns);
    const char *headers[] = {
        SC_HEADER_FIRING_ID,     id.text,         SC_HEADER_SCHEDULED_AT,
        scheduled_at.text,       SC_HEADER_AS_OF, firing.as_of.text,
        SC_HEADER_FIRING_REASON, firing.reason,   NULL,
    };
    outbox_put(scheduler->outbox, (struct outbox_request){
                                      .key = key,
                                      .subject = job->subject,
                                      .headers = headers,
                                      .body = job_body(job, &arena),
                                  });
}

static void record_answer(void *context, const char *key, struct sc_span answer,
                          const struct sc_error *refusal)
{
    struct scheduler *scheduler = context;
    SC_ARENA(arena);
    enum lane lane = (enum lane)g_ascii_digit_value(key[0]);
    const struct job *job = job_find(scheduler->db, key + 1, &arena);
    if (!job)
        return;
    struct pending firing = history_first_unanswered(job, lane);
    history_record_answer(job, firing.number, answer, refusal);
    if (refusal)
        log_warning("scheduler", "job %s: the firing of %s was refused (%s): %s", job->name,
                    sc_instant_text(firing.scheduled_ns).text,
                    sc_word(&sc_codes, (int)refusal->code), refusal->message);
    firings_send(scheduler, job, lane);
    firings_replan(job);
}

bool firings_withdraw(struct scheduler *scheduler, const char *job, enum lane lane)
{
    g_autofree char *key = key_of(job, lane);
    return outbox_withdraw(scheduler->outbox, key);
}

void firings_abandon(struct scheduler *scheduler, const char *job)
{
    bool scheduled = firings_withdraw(scheduler, job, LANE_SCHEDULE);
    if (firings_withdraw(scheduler, job, LANE_BACKFILL) || scheduled)
        log_warning("scheduler", "job %s was removed with unanswered firings", job);
}

/* ---- Settling ----
 *
 * These move job->settled_ns, which firings_replan() then stores. */

static void pass_over(struct job *job, int64_t until_ns, enum history_reason reason,
                      const char *note)
{
    int64_t first_ns = job_first_owed(job);
    if (first_ns > until_ns)
        return;
    job->settled_ns = history_pass_over(job, first_ns, until_ns, reason, note);
    if (reason == REASON_MISSED)
        log_warning("scheduler", "job %s missed its firings from %s to %s, and passes them over",
                    job->name, sc_instant_text(first_ns).text,
                    sc_instant_text(job->settled_ns).text);
}

static void pass_over_holiday(struct job *job, int64_t firing_ns, int64_t now_ns)
{
    g_autofree char *holiday = holiday_on(job->db, job->schedule.calendars,
                                          zone_date_text(job->timetable.zone, firing_ns).text);
    int64_t end_ns = timetable_day_end(&job->timetable, firing_ns);
    pass_over(job, MIN(end_ns, now_ns), REASON_HOLIDAY, holiday);
}

static void fire(struct job *job, int64_t firing_ns, enum history_reason reason)
{
    g_autofree char *doubt = job_doubt(job, firing_ns);
    /* For each date's first firing, or a frequent job would fill the log. */
    const struct timetable *timetable = &job->timetable;
    if (doubt &&
        timetable_next(timetable, timetable_day_start(timetable, firing_ns) - 1) == firing_ns)
        log_warning("scheduler", "job %s: %s", job->name, doubt);
    history_add_firing(job, firing_ns, reason, doubt);
    job->settled_ns = firing_ns;
}

/* Of the firings that a job owes after missing some, those before this instant are not made. */
static int64_t catch_up_from(const struct job *job, int64_t on_time_ns, int64_t now_ns)
{
    if (job->schedule.catch_up == CATCH_UP_NONE)
        return on_time_ns;
    int64_t count = job->schedule.catch_up == CATCH_UP_ALL ? job->schedule.catch_up_limit : 1;
    return timetable_count_back(&job->timetable, job_first_owed(job), now_ns, count);
}

static void pass_over_missed(struct job *job, int64_t on_time_ns, int64_t now_ns)
{
    if (job_first_owed(job) >= on_time_ns)
        return;
    int64_t from_ns = catch_up_from(job, on_time_ns, now_ns);
    /* Where only holidays come before that, nothing is lost, and they are recorded as holidays. */
    if (timetable_next_working(&job->timetable, job->settled_ns) < from_ns)
        pass_over(job, from_ns - 1, REASON_MISSED, NULL);
}

/* Returns how many firings it made. */
static int fire_owed(struct scheduler *scheduler, struct job *job, int64_t now_ns)
{
    int64_t on_time_ns = CLAMP(scheduler->started_ns, now_ns - lateness_max_ns, now_ns);
    pass_over_missed(job, on_time_ns, now_ns);
    int64_t unanswered = history_unanswered(job, LANE_SCHEDULE);
    int made = 0;
    for (int64_t firing_ns; (firing_ns = job_first_owed(job)) <= now_ns;) {
        if (timetable_on_holiday(&job->timetable, firing_ns)) {
            pass_over_holiday(job, firing_ns, now_ns);
        } else {
            fire(job, firing_ns, firing_ns < on_time_ns ? REASON_CATCH_UP : REASON_NONE);
            made++;
        }
    }
    if (unanswered == 0)
        firings_send(scheduler, job, LANE_SCHEDULE);
    if (unanswered + made >= FIRINGS_UNANSWERED_MAX)
        log_warning("scheduler",
                    "job %s has %" PRId64 " unanswered firings, and makes no more until it has "
                    "fewer than %d",
                    job->name, unanswered + made, FIRINGS_UNANSWERED_MAX);
    return made;
}

void firings_fire_due(struct scheduler *scheduler, int64_t now_ns)
{
    scheduler->started_ns = MIN(scheduler->started_ns, now_ns); /* the clock may have gone back */
    g_autoptr(GPtrArray) names = names_in(
        db_query(scheduler->db, "SELECT name FROM jobs WHERE due_at <= ? ORDER BY due_at LIMIT ?",
                 DB_INT(now_ns), DB_INT(TURN_FIRINGS_MAX)));
    int made = 0;
    for (unsigned i = 0; i < names->len && made < TURN_FIRINGS_MAX; i++) {
        SC_ARENA(arena);
        struct job *job = job_find(scheduler->db, names->pdata[i], &arena);
        if (job) {
            made += fire_owed(scheduler, job, now_ns);
            firings_replan(job);
        }
    }
}

int64_t firings_next_due(const struct scheduler *scheduler)
{
    return db_scalar(scheduler->db,
                     "SELECT ifnull(min(due_at), ?) FROM jobs WHERE due_at IS NOT NULL",
                     DB_INT(INT64_MAX));
}

void firings_settle(struct scheduler *scheduler, struct job *job, int64_t now_ns)
{
    if (is_held_up(job))
        pass_over(job, now_ns, job->paused_ns != 0 ? REASON_PAUSED : REASON_MISSED, NULL);
    else
        fire_owed(scheduler, job, now_ns);
    job->settled_ns = MAX(job->settled_ns, now_ns);
    firings_replan(job);
}

void firings_settle_each(struct scheduler *scheduler, db_rows names, int64_t now_ns)
{
    g_autoptr(GPtrArray) copies = names_in(names);
    for (unsigned i = 0; i < copies->len; i++) {
        SC_ARENA(arena);
        struct job *job = job_find(scheduler->db, copies->pdata[i], &arena);
        if (job)
            firings_settle(scheduler, job, now_ns);
    }
}

void firings_resume(struct scheduler *scheduler)
{
    scheduler->outbox = outbox_open(scheduler->service, record_answer, scheduler);
    scheduler->started_ns = sc_wall_clock_ns();
    /* The zones' rules may have changed since the jobs were planned. */
    g_autoptr(GPtrArray) names =
        names_in(db_query(scheduler->db, "SELECT name FROM jobs", DB_NO_VALUES));
    for (unsigned i = 0; i < names->len; i++) {
        SC_ARENA(arena);
        const struct job *job = job_find(scheduler->db, names->pdata[i], &arena);
        if (job && job->fault)
            log_error("scheduler", "job %s: %s", job->name, job->fault);
        if (job)
            firings_replan(job);
    }
}

void firings_pass_over_doubtful(struct scheduler *scheduler)
{
    g_autoptr(GPtrArray) names = names_in(
        db_query(scheduler->db, "SELECT name FROM jobs WHERE subject NOT IN (?, ?)",
                 DB_TEXT(SC_SUBJECT_WORKFLOW_TRIGGER), DB_TEXT(SC_REPORT_SUBJECT_TRIGGER)));
    for (unsigned i = 0; i < names->len; i++) {
        SC_ARENA(arena);
        struct job *job = job_find(scheduler->db, names->pdata[i], &arena);
        if (!job || job->paused_ns != 0)
            continue;
        pass_over(job, scheduler->started_ns, REASON_MISSED,
                  "may have been made before the restore; a backfill makes them");
        firings_replan(job);
    }
}
