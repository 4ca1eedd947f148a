#include "tools/alerts/notices.h"

#include <inttypes.h>
#include <math.h>

#include "engine/runtime/log.h"
#include "tools/alerts/couriers.h"
#include "tools/alerts/json_text.h"

static const int64_t orphan_patience_ns = SC_DAY;

struct key {
    char text[24];
};

static struct key key_of(int64_t delivery)
{
    struct key key;
    g_snprintf(key.text, sizeof key.text, "%" PRId64, delivery);
    return key;
}

void delivery_end(struct db *db, int64_t id, enum sc_notice_state state, const char *cause)
{
    db_run(db,
           "UPDATE deliveries SET state = ?, cause = ?, ended_at = ?"
           " WHERE id = ? AND ended_at IS NULL",
           DB_TEXT(sc_word(&sc_notice_states, (int)state)), DB_TEXT(cause),
           DB_INT(sc_wall_clock_ns()), DB_INT(id));
}

static void hear_answer(void *context, const char *key, struct sc_span answer G_GNUC_UNUSED,
                        const struct sc_error *refusal)
{
    const struct alerts *alerts = context;
    if (refusal)
        log_warning("alerts", "a subject refused a notice: %s", refusal->message);
    delivery_end(alerts->db, g_ascii_strtoll(key, NULL, 10),
                 refusal ? SC_NOTICE_REFUSED : SC_NOTICE_TAKEN, refusal ? refusal->message : NULL);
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
    return json_text_of(body, arena);
}

static void send_to(struct alerts *alerts, int64_t serial, const char *id, const char *body,
                    const char *target)
{
    int64_t previous = db_scalar(
        alerts->db, "SELECT max(id) FROM deliveries WHERE target = ? AND ended_at IS NULL",
        DB_TEXT(target));
    int64_t delivery = db_scalar(alerts->db,
                                 "INSERT INTO deliveries (notice, rule, target, made_at)"
                                 " SELECT serial, rule, ?, ? FROM notices WHERE serial = ?"
                                 " RETURNING id",
                                 DB_TEXT(target), DB_INT(sc_wall_clock_ns()), DB_INT(serial));
    if (g_str_has_prefix(target, TARGET_WEBHOOK)) {
        couriers_wake(alerts->couriers, target + strlen(TARGET_WEBHOOK));
        return;
    }
    struct key key = key_of(delivery), after = key_of(previous);
    outbox_put(alerts->outbox, (struct outbox_request){
                                   .key = key.text,
                                   .after = previous ? after.text : NULL,
                                   .subject = target + strlen(TARGET_SUBJECT),
                                   .headers = (const char *const[]){SC_HEADER_NOTICE_ID, id, NULL},
                                   .body = sc_span_of(body),
                               });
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
        send_to(alerts, serial, id, body, sc_json_text(target.value, &arena));
    log_info("alerts", "%s: %s: %s", notice->rule->name,
             sc_word(&sc_notice_events, (int)notice->event), notice->text);
    return id;
}

void notices_tidy(struct alerts *alerts)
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
        outbox_withdraw(alerts->outbox, key_of(db_int(&abandoned, 0)).text);
    db_run(alerts->db,
           "DELETE FROM notices WHERE serial <= (SELECT max(serial) FROM notices) - ?"
           " AND NOT EXISTS (SELECT 1 FROM deliveries WHERE notice = serial AND ended_at IS NULL)",
           DB_INT(SC_ALERT_HISTORY_MAX));
}
