#include "engine/drive/controls.h"

#include "proto/times.h"

static void apply_rate(struct runner *runner, const char *subject, const char *rate,
                       int64_t next_ns)
{
    int64_t interval_ns = 0;
    if (rate && !sc_rate_parse(rate, &interval_ns))
        db_fail(runner->db, "cannot read the rate of %s", subject);
    /* The clock may have been stored a little before the send. */
    dispatcher_set_rate(runner->dispatcher, subject, interval_ns,
                        MIN(next_ns, runner->decision.now.clock_ns + interval_ns));
}

void controls_load(struct runner *runner)
{
    g_auto(db_rows) paces =
        db_query(runner->db, "SELECT type, paused, lag_ns, stopped_clock FROM paces", DB_NO_VALUES);
    while (db_next(&paces))
        dispatcher_set_pace(runner->dispatcher, db_text(&paces, 0),
                            (struct pace){db_int(&paces, 1), db_int(&paces, 2), db_int(&paces, 3)});
    g_auto(db_rows) rates =
        db_query(runner->db, "SELECT subject, rate, next_clock FROM rates", DB_NO_VALUES);
    while (db_next(&rates))
        apply_rate(runner, db_text(&rates, 0), db_text(&rates, 1), db_int(&rates, 2));
}

static void set_type_paused(struct runner *runner, const char *type, bool paused)
{
    struct moment now = runner->decision.now;
    const struct pace *before = dispatcher_pace(runner->dispatcher, type);
    if (before->paused == paused)
        return;
    int64_t reading_ns = pace_clock(before, now);
    struct pace pace = {paused, now.clock_ns - reading_ns, reading_ns};
    db_run(runner->db, "REPLACE INTO paces VALUES (?, ?, ?, ?)", DB_TEXT(type), DB_INT(pace.paused),
           DB_INT(pace.lag_ns), DB_INT(pace.stopped_at_ns));
    dispatcher_set_pace(runner->dispatcher, type, pace);
}

void controls_set_paused(struct runner *runner, const char *type, bool paused)
{
    if (type) {
        set_type_paused(runner, type, paused);
        return;
    }
    db_run(runner->db, "UPDATE engine SET all_paused = ?", DB_INT(paused));
    g_auto(db_rows) types =
        db_query(runner->db, "SELECT DISTINCT type FROM definitions", DB_NO_VALUES);
    while (db_next(&types))
        set_type_paused(runner, db_text(&types, 0), paused);
}

bool controls_all_paused(const struct runner *runner)
{
    return db_scalar(runner->db, "SELECT all_paused FROM engine", DB_NO_VALUES);
}

void controls_set_rate(struct runner *runner, const char *subject, const char *rate)
{
    int64_t next_ns = db_scalar(
        runner->db, "DELETE FROM rates WHERE subject = ? RETURNING next_clock", DB_TEXT(subject));
    if (rate)
        db_run(runner->db, "INSERT INTO rates VALUES (?, ?, ?)", DB_TEXT(subject), DB_TEXT(rate),
               DB_INT(next_ns));
    apply_rate(runner, subject, rate, next_ns);
}

const char *controls_rate(const struct runner *runner, const char *subject, struct sc_arena *arena)
{
    g_auto(db_rows) row =
        db_query(runner->db, "SELECT rate FROM rates WHERE subject = ?", DB_TEXT(subject));
    return db_next(&row) ? sc_arena_copy(arena, db_span(&row, 0)) : NULL;
}

void controls_save_rates(struct runner *runner)
{
    for (struct subject_load load; dispatcher_take_slow_send(runner->dispatcher, &load);)
        db_run(runner->db, "UPDATE rates SET next_clock = ? WHERE subject = ?",
               DB_INT(load.next_send_ns), DB_TEXT(load.subject));
}
