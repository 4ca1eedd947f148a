#include "scheduler/history.h"

#include "engine/runtime/zone.h"
#include "proto/schedules.h"

enum { ANSWER_BYTES_MAX = 512 };

static const char *const reason_words[] = {
    [REASON_CATCH_UP] = SC_FIRING_CATCH_UP,
    [REASON_BACKFILL] = SC_FIRING_BACKFILL,
    [REASON_MISSED] = "missed",
    [REASON_HOLIDAY] = "holiday",
    [REASON_PAUSED] = "paused",
};
const struct sc_vocabulary history_reasons = SC_VOCABULARY(reason_words);

struct entry {
    int64_t first_ns, last_ns, count;
    const char *state;
    enum history_reason reason;
    const char *note;
    struct db_value lane;
};

static int64_t newest_number(const struct job *job)
{
    return db_scalar(job->db, "SELECT max(number) FROM history WHERE job = ?", DB_TEXT(job->name));
}

static void add(const struct job *job, struct entry entry)
{
    int64_t number = newest_number(job) + 1;
    struct sc_time_text as_of = zone_date_text(job->timetable.zone, entry.first_ns);
    db_run(job->db,
           "INSERT INTO history (job, number, scheduled_at, last_scheduled_at, count, as_of, state,"
           " reason, note, lane) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           DB_TEXT(job->name), DB_INT(number), DB_INT(entry.first_ns), DB_INT(entry.last_ns),
           DB_INT(entry.count), DB_TEXT(as_of.text), DB_TEXT(entry.state),
           DB_TEXT(reason_words[entry.reason]), DB_TEXT(entry.note), entry.lane);
    if (number > SC_HISTORY_ENTRIES_MAX)
        db_run(job->db, "DELETE FROM history WHERE job = ? AND number <= ? AND lane IS NULL",
               DB_TEXT(job->name), DB_INT(number - SC_HISTORY_ENTRIES_MAX));
}

void history_add_firing(const struct job *job, int64_t scheduled_ns, enum history_reason reason,
                        const char *note)
{
    enum lane lane = reason == REASON_BACKFILL ? LANE_BACKFILL : LANE_SCHEDULE;
    add(job,
        (struct entry){scheduled_ns, scheduled_ns, 1, "unanswered", reason, note, DB_INT(lane)});
}

/* Holidays of one name on different dates stay apart. */
static bool extend_newest(const struct job *job, struct entry entry)
{
    struct sc_time_text as_of = zone_date_text(job->timetable.zone, entry.first_ns);
    return db_run(job->db,
                  "UPDATE history SET last_scheduled_at = ?, count = count + ? WHERE job = ?"
                  " AND number = ? AND reason = ? AND (reason != 'holiday' OR as_of = ?)",
                  DB_INT(entry.last_ns), DB_INT(entry.count), DB_TEXT(job->name),
                  DB_INT(newest_number(job)), DB_TEXT(reason_words[entry.reason]),
                  DB_TEXT(as_of.text)) > 0;
}

int64_t history_pass_over(const struct job *job, int64_t first_ns, int64_t until_ns,
                          enum history_reason reason, const char *note)
{
    struct entry entry = {
        .first_ns = first_ns,
        .last_ns = timetable_latest(&job->timetable, first_ns, until_ns),
        .count = timetable_count(&job->timetable, first_ns, until_ns),
        .state = "passed_over",
        .reason = reason,
        .note = note,
        .lane = DB_NULL,
    };
    if (!extend_newest(job, entry))
        add(job, entry);
    return entry.last_ns;
}

int64_t history_unanswered(const struct job *job, enum lane lane)
{
    return db_scalar(job->db,
                     "SELECT count(*) FROM history INDEXED BY unanswered"
                     " WHERE job = ? AND lane = ?",
                     DB_TEXT(job->name), DB_INT(lane));
}

struct pending history_first_unanswered(const struct job *job, enum lane lane)
{
    g_auto(db_rows) row =
        db_query(job->db,
                 "SELECT number, scheduled_at, as_of, reason FROM history INDEXED BY unanswered"
                 " WHERE job = ? AND lane = ? ORDER BY number LIMIT 1",
                 DB_TEXT(job->name), DB_INT(lane));
    if (!db_next(&row))
        return (struct pending){0};
    struct pending pending = {.number = db_int(&row, 0), .scheduled_ns = db_int(&row, 1)};
    if (db_text(&row, 3))
        pending.reason =
            sc_word(&history_reasons, sc_word_value(&history_reasons, db_text(&row, 3)));
    g_strlcpy(pending.as_of.text, db_text(&row, 2), sizeof pending.as_of.text);
    return pending;
}

void history_record_answer(const struct job *job, int64_t number, struct sc_span answer,
                           const struct sc_error *refusal)
{
    struct sc_error not_json;
    bool kept =
        !refusal && answer.length <= ANSWER_BYTES_MAX && sc_payload_validate(&answer, &not_json);
    db_run(job->db,
           "UPDATE history SET lane = NULL, state = ?, answered_at = ?, answer = ?, code = ?,"
           " message = ? WHERE job = ? AND number = ?",
           DB_TEXT(refusal ? "refused" : "accepted"), DB_INT(sc_wall_clock_ns()),
           kept ? DB_SPAN(answer) : DB_NULL,
           DB_TEXT(refusal ? sc_word(&sc_codes, (int)refusal->code) : NULL),
           DB_TEXT(refusal ? refusal->message : NULL), DB_TEXT(job->name), DB_INT(number));
}

int64_t history_cancel(const struct job *job, enum lane lane)
{
    return db_run(job->db,
                  "UPDATE history INDEXED BY unanswered SET lane = NULL, state = 'cancelled'"
                  " WHERE job = ? AND lane = ?",
                  DB_TEXT(job->name), DB_INT(lane));
}

GHashTable *history_fired(const struct job *job)
{
    GHashTable *instants = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_auto(db_rows) rows = db_query(
        job->db,
        "SELECT scheduled_at FROM history WHERE job = ? AND state IN ('unanswered', 'accepted')",
        DB_TEXT(job->name));
    while (db_next(&rows))
        g_hash_table_add(instants, g_memdup2(&(int64_t){db_int(&rows, 0)}, sizeof(int64_t)));
    return instants;
}
