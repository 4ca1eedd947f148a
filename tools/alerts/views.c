#include "tools/alerts/views.h"

#include <math.h>

#include "engine/runtime/page.h"
#include "tools/alerts/judge.h"
#include "tools/alerts/notices.h"
#include "tools/alerts/rules.h"
#include "tools/alerts/wording.h"
#include "tools/common/json.h"

#define OF_A_GROUP " grouping <> '" GROUP_OF_BLINDNESS "'"

static double value_at(const db_rows *row, int column)
{
    return sqlite3_column_type(row->statement, column) == SQLITE_NULL
               ? NAN
               : sqlite3_column_double(row->statement, column);
}

/* Gives the gravest of their states, or `new` for none. */
static enum sc_alert_state add_alerts(cJSON *object, struct db *db, const char *rule)
{
    enum sc_alert_state gravest = SC_ALERT_NEW;
    cJSON *list = cJSON_AddArrayToObject(object, "alerts");
    g_auto(db_rows) rows = db_query(db,
                                    "SELECT grouping, told NOT NULL, since, value, text FROM alerts"
                                    " WHERE rule = ? AND" OF_A_GROUP " ORDER BY since, grouping",
                                    DB_TEXT(rule));
    while (db_next(&rows)) {
        enum sc_alert_state state = db_int(&rows, 1) ? SC_ALERT_FIRING : SC_ALERT_PENDING;
        cJSON *alert = sc_add_object_item(list);
        sc_add_json(alert, "group", db_span(&rows, 0));
        sc_add_text(alert, "state", sc_word(&sc_alert_states, (int)state));
        sc_add_instant(alert, "since", db_int(&rows, 2));
        add_value(alert, "value", value_at(&rows, 3));
        sc_add_text(alert, "text", db_text(&rows, 4));
        gravest = MAX(gravest, state);
    }
    return gravest;
}

static void add_standing(cJSON *object, struct db *db, const struct rule *rule,
                         struct sc_arena *arena)
{
    g_auto(db_rows) row =
        db_query(db,
                 "SELECT content, stored_at, judged_tick, has_data, value, cause,"
                 " (SELECT count(DISTINCT notice) FROM deliveries"
                 "  WHERE rule = name AND ended_at IS NULL) FROM rules WHERE name = ?",
                 DB_TEXT(rule->name));
    if (!db_next(&row))
        return;
    sc_add_json(object, "definition", db_span(&row, 0));
    sc_add_instant(object, "stored_at", db_int(&row, 1));
    sc_add_instant(object, "evaluated_at", db_int(&row, 2));
    add_value(object, "value", value_at(&row, 4));
    sc_add_text(object, "value_text", value_in_words(rule, value_at(&row, 4), arena));
    sc_add_text(object, "cause", db_text(&row, 5));
    sc_add_integer(object, "undelivered", db_int(&row, 6));

    enum sc_alert_state own = SC_ALERT_NEW, of_alerts = add_alerts(object, db, rule->name);
    if (db_text(&row, 5))
        own = SC_ALERT_BLIND;
    else if (db_int(&row, 2) != 0)
        own = db_int(&row, 3) ? SC_ALERT_OK : SC_ALERT_NO_DATA;
    sc_add_text(object, "state", sc_word(&sc_alert_states, (int)MAX(own, of_alerts)));
}

static cJSON *describe_rule(struct db *db, const struct rule *rule)
{
    SC_ARENA(arena);
    cJSON *object = cJSON_CreateObject();
    sc_add_text(object, "name", rule->name);
    sc_add_text(object, "signal", sc_word(&sc_alert_signals, (int)rule->signal));
    sc_add_text(object, "severity", rule->severity);
    sc_add_text(object, "description", rule->description);
    sc_add_text(object, "condition", rule->watched ? condition_in_words(rule, &arena) : NULL);
    sc_add_json(object, "notify", sc_span_of(rule->targets));
    add_standing(object, db, rule, &arena);
    return object;
}

bool alerts_get_rule(void *context G_GNUC_UNUSED, struct request *request)
{
    struct rule rule;
    if (!rule_of_request(request, &rule))
        return false;
    cJSON_AddItemToObject(request->answer, "rule", describe_rule(request->db, &rule));
    return true;
}

bool alerts_list_rules(void *context G_GNUC_UNUSED, struct request *request)
{
    struct page page = page_open(request, "rules");
    if (!sc_reader_finish(&request->reader))
        return false;
    g_auto(db_rows) names =
        db_query(request->db, "SELECT name FROM rules WHERE name > ? ORDER BY name",
                 DB_TEXT(page.cursor ? page.cursor : ""));
    struct rule rule;
    while (db_next(&names) && rule_find(request->db, db_text(&names, 0), &request->arena, &rule) &&
           page_add(&page, describe_rule(request->db, &rule), rule.name))
        continue;
    return true;
}

static const char *cause_of(const struct alerts *alerts, const db_rows *delivery)
{
    const char *target = db_text(delivery, 0);
    bool is_stranded = db_int(delivery, 2) == 0 && g_str_has_prefix(target, TARGET_WEBHOOK) &&
                       webhooks_find(alerts->webhooks, target + strlen(TARGET_WEBHOOK)) < 0;
    return is_stranded ? "the server's configuration no longer has this webhook"
                       : db_text(delivery, 3);
}

static cJSON *describe_notice(const struct alerts *alerts, struct db *db, const db_rows *notice)
{
    cJSON *entry = object_from(db_span(notice, 1));
    cJSON *deliveries = cJSON_AddArrayToObject(entry, "deliveries");
    g_auto(db_rows) rows = db_query(
        db, "SELECT target, state, ended_at, cause FROM deliveries WHERE notice = ? ORDER BY id",
        DB_INT(db_int(notice, 0)));
    while (db_next(&rows)) {
        cJSON *delivery = sc_add_object_item(deliveries);
        sc_add_text(delivery, "target", db_text(&rows, 0));
        sc_add_text(delivery, "state", db_text(&rows, 1));
        sc_add_instant(delivery, "ended_at", db_int(&rows, 2));
        sc_add_text(delivery, "cause", cause_of(alerts, &rows));
    }
    return entry;
}

bool alerts_list_history(void *context, struct request *request)
{
    const char *name = sc_read_text(&request->reader, "name", SC_OPTIONAL, sc_name_fault);
    const char *id = sc_read_text(&request->reader, "id", SC_OPTIONAL, sc_id_fault);
    struct page page = page_open(request, "history");
    if (!sc_reader_finish(&request->reader))
        return false;
    int64_t before = INT64_MAX;
    if (page.cursor && !g_ascii_string_to_signed(page.cursor, 10, 0, INT64_MAX, &before, NULL))
        return page_refuse_cursor(&page);
    g_autofree char *sql =
        g_strconcat("SELECT serial, body FROM notices WHERE", name ? " rule = ?1 AND" : "",
                    id ? " id = ?2 AND" : "", " serial < ?3 ORDER BY serial DESC", NULL);
    g_auto(db_rows) rows = db_query(request->db, sql, DB_TEXT(name), DB_TEXT(id), DB_INT(before));
    while (db_next(&rows) &&
           page_add(&page, describe_notice(context, request->db, &rows), db_text(&rows, 0)))
        continue;
    return true;
}

bool alerts_get_status(void *context, struct request *request)
{
    static const char *const counts[][2] = {
        {"rules", "SELECT count(*) FROM rules"},
        {"firing", "SELECT count(DISTINCT rule) FROM alerts WHERE told NOT NULL AND" OF_A_GROUP},
        {"blind", "SELECT count(cause) FROM rules"},
        {"undelivered", "SELECT count(DISTINCT rule) FROM deliveries WHERE ended_at IS NULL"},
    };
    if (!sc_reader_finish(&request->reader))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        sc_add_integer(request->answer, counts[i][0],
                       db_scalar(request->db, counts[i][1], DB_NO_VALUES));
    const struct webhooks *webhooks = ((const struct alerts *)context)->webhooks;
    cJSON *names = cJSON_AddArrayToObject(request->answer, "webhooks");
    for (int i = 0; i < webhooks->count; i++)
        cJSON_AddItemToArray(names, cJSON_CreateString(webhooks->all[i].name));
    return true;
}
