#include "tools/alerts/rules.h"

#include <math.h>

#include "proto/client/message.h"
#include "tools/alerts/judge.h"
#include "tools/alerts/notices.h"
#include "tools/alerts/watch.h"

static const char *content_of(struct db *db, const char *name, struct sc_arena *arena)
{
    g_auto(db_rows) row = db_query(db, "SELECT content FROM rules WHERE name = ?", DB_TEXT(name));
    return db_next(&row) ? sc_arena_copy(arena, db_span(&row, 0)) : NULL;
}

bool rule_find(struct db *db, const char *name, struct sc_arena *arena, struct rule *rule)
{
    const char *content = content_of(db, name, arena);
    struct sc_error outdated;
    return content && (rule_parse(sc_span_of(content), arena, rule, &outdated) || rule->name);
}

bool rule_of_request(struct request *request, struct rule *rule)
{
    const char *name = sc_read_text(&request->reader, "name", SC_REQUIRED, sc_name_fault);
    return sc_reader_finish(&request->reader) &&
           (rule_find(request->db, name, &request->arena, rule) ||
            sc_fail(&request->error, SC_CODE_NOT_FOUND, "no alert rule is named \"%s\"", name));
}

static bool check_webhooks(const struct alerts *alerts, const struct rule *rule,
                           struct request *request)
{
    for (struct sc_json_walk walk = sc_json_walk(sc_span_of(rule->targets)); sc_json_next(&walk);) {
        const char *target = sc_json_text(walk.value, &request->arena);
        if (!g_str_has_prefix(target, TARGET_WEBHOOK))
            continue;
        const char *name = target + strlen(TARGET_WEBHOOK);
        if (webhooks_find(alerts->webhooks, name) < 0)
            return sc_fail(&request->error, SC_CODE_INVALID,
                           "notify: the server's configuration has no [webhook %s]; add that "
                           "section with its url, and restart the server",
                           name);
    }
    return true;
}

/* An edit of a threshold, a wait or a target leaves the rule's alerts to its next evaluation. */
static void store(struct alerts *alerts, const struct rule *rule, struct sc_span content,
                  struct sc_arena *arena)
{
    struct rule old;
    if (rule_find(alerts->db, rule->name, arena, &old) &&
        g_strcmp0(old.watched, rule->watched) != 0) {
        judge_withdraw_all(alerts, &old, "the rule was changed to watch something else");
        db_run(alerts->db, "DELETE FROM rules WHERE name = ?", DB_TEXT(rule->name));
    }
    db_run(alerts->db,
           "INSERT INTO rules (name, content, targets, stored_at, watched_since)"
           " VALUES (?1, ?2, ?3, ?4, ?4) ON CONFLICT DO UPDATE"
           " SET content = ?2, targets = ?3, stored_at = ?4, tried_tick = NULL",
           DB_TEXT(rule->name), DB_SPAN(content), DB_TEXT(rule->targets),
           DB_INT(sc_wall_clock_ns()));
    watch_wake(alerts->watch);
}

bool rules_put(void *context, struct request *request)
{
    struct sc_span content = sc_message_body(request->message);
    struct rule rule;
    if (!rule_parse(content, &request->arena, &rule, &request->error) ||
        !sc_payload_validate(&content, &request->error) || !check_webhooks(context, &rule, request))
        return false;
    const char *old = content_of(request->db, rule.name, &request->arena);
    if (!old &&
        db_scalar(request->db, "SELECT count(*) FROM rules", DB_NO_VALUES) >= SC_ALERT_RULES_MAX)
        return sc_fail(&request->error, SC_CODE_TOO_LARGE,
                       "there are %d rules, which is the limit; `group_by` lets one serve for many",
                       SC_ALERT_RULES_MAX);
    bool changed = !old || !sc_json_equal(sc_span_of(old), content);
    if (changed)
        store(context, &rule, content, &request->arena);
    sc_add_text(request->answer, "name", rule.name);
    cJSON_AddBoolToObject(request->answer, "created", !old);
    cJSON_AddBoolToObject(request->answer, "changed", changed);
    return true;
}

bool rules_remove(void *context, struct request *request)
{
    struct rule rule;
    bool found = rule_of_request(request, &rule);
    if (!found && request->error.code != SC_CODE_NOT_FOUND)
        return false;
    if (found) {
        judge_withdraw_all(context, &rule, "the rule was removed");
        db_run(request->db, "DELETE FROM rules WHERE name = ?", DB_TEXT(rule.name));
    }
    cJSON_AddBoolToObject(request->answer, "removed", found);
    return true;
}

bool rules_test(void *context, struct request *request)
{
    struct rule rule;
    if (!rule_of_request(request, &rule))
        return false;
    struct notice notice = {SC_NOTICE_TEST, &rule, .value = NAN,
                            .text = "someone is checking that this rule's notices arrive"};
    g_autofree char *id = notice_send(context, &notice, rule.targets);
    sc_add_text(request->answer, "id", id);
    return true;
}
