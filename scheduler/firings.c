#include "scheduler/firings.h"

#include <stdio.h>

#include "engine/runtime/log.h"
#include "engine/runtime/outbox.h"
#include "engine/runtime/zone.h"
#include "proto/schedules.h"
#include "scheduler/timetable.h"

enum { TURN_FIRINGS_MAX = 512 };

/* A firing that a busy machine delays is late; one that is later than this was missed. */
static const int64_t lateness_max_ns = 10 * SC_SECOND;

struct firings {
    struct db *db;
    struct outbox *outbox;
    int64_t opened_ns;
};

/* Where a job stands. */
struct plan {
    struct timetable timetable;
    int64_t unanswered;
    int64_t due_ns; /* TIMETABLE_NEVER while it cannot fire */
};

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

static struct plan read_plan(struct db *db, const char *job)
{
    struct plan plan = {.due_ns = TIMETABLE_NEVER};
    g_auto(db_rows) row =
        db_query(db,
                 "SELECT cron, time_zone, settled_until, (SELECT count(*) FROM firings"
                 " WHERE job = name AND answered_at IS NULL) FROM jobs WHERE name = ?",
                 DB_TEXT(job));
    if (!db_next(&row))
        return plan;
    plan.unanswered = db_int(&row, 3);
    struct sc_error error;
    if (!timetable_parse(db_text(&row, 0), db_text(&row, 1), &plan.timetable, &error))
        log_error("scheduler", "job %s cannot fire: %s", job, error.message);
    else if (plan.unanswered < FIRINGS_UNANSWERED_MAX)
        plan.due_ns = timetable_next(&plan.timetable, db_int(&row, 2));
    return plan;
}

static void replan(struct db *db, const char *job)
{
    int64_t due_ns = read_plan(db, job).due_ns;
    db_run(db, "UPDATE jobs SET due_at = ?2 WHERE name = ?1 AND due_at IS NOT ?2", DB_TEXT(job),
           due_ns == TIMETABLE_NEVER ? DB_NULL : DB_INT(due_ns));
}

/* ---- Sending ---- */

static void send_oldest(struct firings *firings, const char *job)
{
    g_auto(db_rows) row =
        db_query(firings->db,
                 "SELECT scheduled_at, as_of, subject, body FROM firings JOIN jobs ON name = job"
                 " WHERE job = ? AND answered_at IS NULL ORDER BY scheduled_at LIMIT 1",
                 DB_TEXT(job));
    if (!db_next(&row))
        return;
    struct firing_id id = firing_id(job, db_int(&row, 0));
    struct sc_time_text scheduled_at = sc_instant_text(db_int(&row, 0));
    const char *headers[] = {
        SC_HEADER_FIRING_ID, id.text, SC_HEADER_SCHEDULED_AT, scheduled_at.text, SC_HEADER_AS_OF,
        db_text(&row, 1),    NULL};
    outbox_put(firings->outbox, (struct outbox_request){
                                    .key = job,
                                    .subject = db_text(&row, 2),
                                    .headers = headers,
                                    .body = db_span(&row, 3),
                                });
}

static void record_answer(void *context, const char *job, struct sc_span answer G_GNUC_UNUSED,
                          const struct sc_error *refusal)
{
    struct firings *firings = context;
    const char *code = refusal ? sc_word(&sc_codes, (int)refusal->code) : NULL;
    db_run(firings->db, "DELETE FROM firings WHERE job = ? AND answered_at IS NOT NULL",
           DB_TEXT(job));
    int64_t scheduled_ns =
        db_scalar(firings->db,
                  "UPDATE firings SET answered_at = ?2, code = ?3, message = ?4 WHERE job = ?1 AND"
                  " scheduled_at = (SELECT min(scheduled_at) FROM firings WHERE job = ?1)"
                  " RETURNING scheduled_at",
                  DB_TEXT(job), DB_INT(sc_wall_clock_ns()), DB_TEXT(code),
                  DB_TEXT(refusal ? refusal->message : NULL));
    if (refusal)
        log_warning("scheduler", "job %s: the firing of %s was refused (%s): %s", job,
                    sc_instant_text(scheduled_ns).text, code, refusal->message);
    send_oldest(firings, job);
    replan(firings->db, job);
}

/* ---- Firing ---- */

/* The firing that is due or, if that one was missed, the latest. */
static int64_t catch_up(const struct firings *firings, const char *job, const struct plan *plan,
                        int64_t now_ns)
{
    bool missed = plan->due_ns < firings->opened_ns || plan->due_ns < now_ns - lateness_max_ns;
    int64_t firing_ns =
        missed ? timetable_latest(&plan->timetable, plan->due_ns, now_ns) : plan->due_ns;
    if (firing_ns != plan->due_ns)
        log_warning("scheduler",
                    "job %s missed its firings from %s to %s; the last of them fires now, and the "
                    "others are passed over",
                    job, sc_instant_text(plan->due_ns).text, sc_instant_text(firing_ns).text);
    return firing_ns;
}

static bool fire_if_due(struct firings *firings, const char *job, int64_t now_ns)
{
    struct plan plan = read_plan(firings->db, job);
    if (plan.due_ns > now_ns)
        return false;
    int64_t firing_ns = catch_up(firings, job, &plan, now_ns);
    struct sc_time_text as_of = zone_date_text(plan.timetable.zone, firing_ns);
    db_run(firings->db, "INSERT INTO firings (job, scheduled_at, as_of) VALUES (?, ?, ?)",
           DB_TEXT(job), DB_INT(firing_ns), DB_TEXT(as_of.text));
    db_run(firings->db, "UPDATE jobs SET settled_until = ? WHERE name = ?", DB_INT(firing_ns),
           DB_TEXT(job));
    if (plan.unanswered == 0)
        send_oldest(firings, job);
    if (plan.unanswered + 1 == FIRINGS_UNANSWERED_MAX)
        log_warning("scheduler",
                    "job %s has %d unanswered firings, and makes no more until one is answered",
                    job, FIRINGS_UNANSWERED_MAX);
    return true;
}

void firings_fire_due(struct firings *firings, int64_t now_ns)
{
    g_autoptr(GPtrArray) jobs = names_in(
        db_query(firings->db, "SELECT name FROM jobs WHERE due_at <= ? ORDER BY due_at LIMIT ?",
                 DB_INT(now_ns), DB_INT(TURN_FIRINGS_MAX)));
    for (unsigned i = 0; i < jobs->len; i++) {
        fire_if_due(firings, jobs->pdata[i], now_ns);
        replan(firings->db, jobs->pdata[i]);
    }
}

int64_t firings_next_due(const struct firings *firings)
{
    return db_scalar(firings->db,
                     "SELECT ifnull(min(due_at), ?) FROM jobs WHERE due_at IS NOT NULL",
                     DB_INT(INT64_MAX));
}

/* ---- Edits ---- */

void firings_settle(struct firings *firings, const char *job, int64_t now_ns)
{
    while (fire_if_due(firings, job, now_ns))
        continue;
}

void firings_follow_edit(struct firings *firings, const char *job)
{
    replan(firings->db, job);
    send_oldest(firings, job);
}

void firings_abandon(struct firings *firings, const char *job)
{
    if (outbox_withdraw(firings->outbox, job))
        log_warning("scheduler", "job %s was removed with unanswered firings", job);
}

/* ---- Life ---- */

struct firings *firings_open(struct service *service)
{
    struct firings *firings = g_new(struct firings, 1);
    *firings = (struct firings){
        .db = service_db(service),
        .outbox = outbox_open(service, record_answer, firings),
        .opened_ns = sc_wall_clock_ns(),
    };
    /* The zones' rules may have changed since the jobs were planned. */
    g_autoptr(GPtrArray) jobs =
        names_in(db_query(firings->db, "SELECT name FROM jobs", DB_NO_VALUES));
    for (unsigned i = 0; i < jobs->len; i++)
        replan(firings->db, jobs->pdata[i]);
    return firings;
}

void firings_close(struct firings *firings)
{
    if (!firings)
        return;
    outbox_close(firings->outbox);
    g_free(firings);
}
