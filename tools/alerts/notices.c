#include "tools/alerts/notices.h"

#include <math.h>

#include "engine/runtime/log.h"
#include "tools/alerts/couriers.h"
#include "tools/common/json.h"

static const int64_t orphan_patience_ns = SC_DAY;

void delivery_record(struct db *db, int64_t id, const char *target, const struct sc_error *fault)
{
    if (!fault)
        db_run(db,
               "UPDATE deliveries SET state = ?, cause = NULL, ended_at = ?"
               " WHERE id = ? AND ended_at IS NULL",
               DB_TEXT(sc_word(&sc_notice_states, SC_NOTICE_TAKEN)), DB_INT(sc_wall_clock_ns()),
               DB_INT(id));
    else if (db_run(db,
                    "UPDATE deliveries SET cause = ?1"
                    " WHERE id = ?2 AND ended_at IS NULL AND cause IS NOT ?1",
                    DB_TEXT(fault->message), DB_INT(id)) > 0)
        log_warning("alerts", "%s has not taken a notice: %s; repeating it until it has", target,
                    fault->message);
}

/* Only the oldest that waits is under way, which is what keeps a target's notices in order. */
static void send_oldest(struct alerts *alerts, const char *target)
{
    if (g_str_has_prefix(target, TARGET_WEBHOOK)) {
        couriers_wake(alerts->couriers, target + strlen(TARGET_WEBHOOK));
        return;
    }
    g_auto(db_rows) row = db_query(
        alerts->db,
        "SELECT deliveries.id, notices.id, body FROM deliveries JOIN notices ON serial = notice"
        " WHERE deliveries.id = (SELECT min(id) FROM deliveries"
        "                        WHERE target = ? AND ended_at IS NULL)"
        " AND NOT EXISTS (SELECT 1 FROM outbox WHERE key = CAST(deliveries.id AS TEXT))",
        DB_TEXT(target));
    if (db_next(&row))
        outbox_put(alerts->outbox, (struct outbox_request){
                                       .key = db_text(&row, 0),
                                       .subject = target + strlen(TARGET_SUBJECT),
                                       .headers = (const char *const[]){SC_HEADER_NOTICE_ID,
                                                                        db_text(&row, 1), NULL},
                                       .body = db_span(&row, 2),
                                   });
}

/* What is refused waits for the next tick: a listener that failed to page someone may yet. */
static void hear_answer(void *context, const char *key, struct sc_span answer G_GNUC_UNUSED,
                        const struct sc_error *refusal)
{
    struct alerts *alerts = context;
    int64_t id = g_ascii_strtoll(key, NULL, 10);
    g_auto(db_rows) row =
        db_query(alerts->db, "SELECT target FROM deliveries WHERE id = ?", DB_INT(id));
    g_autofree char *target = db_next(&row) ? g_strdup(db_text(&row, 0)) : NULL;
    db_rows_close(&row);
    if (!target)
        return;
    delivery_record(alerts->db, id, target, refusal);
    if (!refusal)
        send_oldest(alerts, target);
}

void notices_resume(struct alerts *alerts)
{
    alerts->outbox = outbox_open(alerts->service, hear_answer, alerts);
}

void add_value(cJSON *object, const char *name, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, value > 1 ? "%.0f" : "%.6g", value);
    sc_add_json(object, name, isnan(value) ? SC_NO_SPAN : sc_span_of(text));
}

static const char *body_of(const struct notice *notice, const char *id, struct sc_arena *arena)
{
    const struct rule *rule = notice->rule;
    const char *event = sc_word(&sc_notice_events, (int)notice->event);
    g_autofree char *shouted = g_ascii_strup(event, -1);
    cJSON *body = cJSON_CreateObject();
    sc_add_text(body, "id", id);
    sc_add_text(body, "alert_id", notice->alert_id);
    sc_add_text(body, "event", event);
    sc_add_text(body, "rule", rule->name);
    sc_add_text(body, "severity", rule->severity);
    sc_add_text(body, "description", rule->description);
    sc_add_json(body, "group", sc_span_of(notice->group));
    add_value(body, "value", notice->value);
    sc_add_instant(body, "at", sc_wall_clock_ns());
    sc_add_instant(body, "since", notice->since_ns);
    sc_add_text(body, "text",
                sc_arena_printf(arena, "%s %s (%s): %s", shouted, rule->name, rule->severity,
                                notice->text));
    return json_of(body, arena).text;
}

static void send_to(struct alerts *alerts, int64_t serial, const char *target)
{
    db_run(alerts->db,
           "INSERT INTO deliveries (notice, rule, target, made_at)"
           " SELECT serial, rule, ?, ? FROM notices WHERE serial = ?",
           DB_TEXT(target), DB_INT(sc_wall_clock_ns()), DB_INT(serial));
    send_oldest(alerts, target);
}

char *notice_send(struct alerts *alerts, const struct notice *notice, const char *targets)
{
    SC_ARENA(arena);
    char *id = g_uuid_string_random();
    const char *body = body_of(notice, id, &arena);
    int64_t serial =
        db_scalar(alerts->db, "INSERT INTO notices VALUES (NULL, ?, ?, ?) RETURNING serial",
                  DB_TEXT(id), DB_TEXT(notice->rule->name), DB_TEXT(body));
    for (struct sc_json_walk target = sc_json_walk(sc_span_of(targets)); sc_json_next(&target);)
        send_to(alerts, serial, sc_json_text(target.value, &arena));
    log_info("alerts", "%s: %s: %s", notice->rule->name,
             sc_word(&sc_notice_events, (int)notice->event), notice->text);
    return id;
}

static void abandon_orphans(struct alerts *alerts)
{
    g_auto(db_rows) abandoned = db_query(
        alerts->db,
        "UPDATE deliveries INDEXED BY waiting_by_target SET state = ?1, ended_at = ?2,"
        " cause = 'it was not taken in a day, and no rule names the target any more'"
        " WHERE ended_at IS NULL AND made_at < ?2 - ?3"
        " AND target NOT IN (SELECT json_each.value FROM rules, json_each(targets)) RETURNING id",
        DB_TEXT(sc_word(&sc_notice_states, SC_NOTICE_ABANDONED)), DB_INT(sc_wall_clock_ns()),
        DB_INT(orphan_patience_ns));
    while (db_next(&abandoned))
        outbox_withdraw(alerts->outbox, db_text(&abandoned, 0));
}

void notices_tick(struct alerts *alerts)
{
    abandon_orphans(alerts);
    g_auto(db_rows) targets = db_query(
        alerts->db, "SELECT DISTINCT target FROM deliveries WHERE ended_at IS NULL", DB_NO_VALUES);
    while (db_next(&targets))
        send_oldest(alerts, db_text(&targets, 0));
    db_run(alerts->db,
           "DELETE FROM notices WHERE serial <= (SELECT max(serial) FROM notices) - ?"
           " AND NOT EXISTS (SELECT 1 FROM deliveries WHERE notice = serial AND ended_at IS NULL)",
           DB_INT(SC_ALERT_HISTORY_MAX));
}
