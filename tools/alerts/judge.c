#include "tools/alerts/judge.h"

#include <math.h>

#include "tools/alerts/notices.h"
#include "tools/alerts/wording.h"

/* Evaluations in a row that cannot tell, after which a firing alert is withdrawn. */
enum { UNKNOWNS_MAX = 60 };

/* A row of `alerts`. */
struct alert {
    const char *group, *id, *told;
    int64_t since_ns, tick_ns, breaches, unknowns;
};

struct hearing {
    struct alerts *alerts;
    const struct rule *rule;
    int64_t tick_ns;
    GHashTable *unheard; /* struct alert by group: those that no sample has been about */
    unsigned open;
    struct sc_arena arena;
};

static const char *kept(struct hearing *hearing, const db_rows *row, int column)
{
    return db_text(row, column) ? sc_arena_copy(&hearing->arena, db_span(row, column)) : NULL;
}

static void hearing_open(struct hearing *hearing, struct alerts *alerts, const struct rule *rule,
                         int64_t tick_ns)
{
    *hearing =
        (struct hearing){alerts, rule, tick_ns,
                         .unheard = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    g_auto(db_rows) rows = db_query(
        alerts->db,
        "SELECT grouping, id, told, since, tick, breaches, unknowns FROM alerts WHERE rule = ?",
        DB_TEXT(rule->name));
    while (db_next(&rows)) {
        struct alert alert = {kept(hearing, &rows, 0), kept(hearing, &rows, 1),
                              kept(hearing, &rows, 2), db_int(&rows, 3),
                              db_int(&rows, 4),        db_int(&rows, 5),
                              db_int(&rows, 6)};
        g_hash_table_insert(hearing->unheard, (void *)alert.group, g_memdup2(&alert, sizeof alert));
        hearing->open += g_strcmp0(alert.group, GROUP_OF_BLINDNESS) != 0;
    }
}

static void hearing_close(struct hearing *hearing)
{
    g_hash_table_destroy(hearing->unheard);
    sc_arena_release(&hearing->arena);
}

/* The group's alert, with no id if it has none. */
static struct alert take_alert(struct hearing *hearing, const char *group)
{
    const struct alert *found = g_hash_table_lookup(hearing->unheard, group);
    struct alert alert = found ? *found : (struct alert){.group = group};
    g_hash_table_remove(hearing->unheard, group);
    return alert;
}

static void tell(struct hearing *hearing, const struct alert *alert, enum sc_notice_event event,
                 double value, const char *text, const char *targets)
{
    struct notice notice = {event,           hearing->rule, alert->id, alert->group,
                            alert->since_ns, value,         text};
    g_free(notice_send(hearing->alerts, &notice, targets));
}

/* Those who were told that it fires are told of its end, whoever the rule names by now. */
static void end_alert(struct hearing *hearing, const struct alert *alert,
                      enum sc_notice_event event, double value, const char *text)
{
    if (alert->told)
        tell(hearing, alert, event, value, text, alert->told);
    db_run(hearing->alerts->db, "DELETE FROM alerts WHERE rule = ? AND grouping = ?",
           DB_TEXT(hearing->rule->name), DB_TEXT(alert->group));
}

static void save(struct hearing *hearing, const struct alert *alert, double value, const char *text)
{
    /* SQLite stores NAN as NULL. */
    db_run(hearing->alerts->db, "REPLACE INTO alerts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           DB_TEXT(hearing->rule->name), DB_TEXT(alert->group), DB_TEXT(alert->id),
           DB_INT(alert->since_ns), DB_INT(hearing->tick_ns), DB_INT(alert->breaches),
           DB_INT(alert->unknowns), DB_REAL(value), DB_TEXT(text), DB_TEXT(alert->told));
}

/* Tells the targets that do not know: at first all, and later any that an edit has added. */
static void announce(struct hearing *hearing, struct alert *alert, enum sc_notice_event event,
                     double value, const char *text)
{
    g_auto(db_rows) row =
        db_query(hearing->alerts->db,
                 "SELECT (SELECT json_group_array(value) FROM json_each(?1)"
                 "        WHERE value NOT IN (SELECT value FROM json_each(?2))),"
                 " (SELECT json_group_array(value) FROM"
                 "  (SELECT value FROM json_each(?1) UNION SELECT value FROM json_each(?2)))",
                 DB_TEXT(hearing->rule->targets), DB_TEXT(alert->told ? alert->told : "[]"));
    if (!db_next(&row) || (alert->told && g_str_equal(db_text(&row, 0), "[]")))
        return;
    tell(hearing, alert, event, value, text, db_text(&row, 0));
    alert->told = kept(hearing, &row, 1);
}

static void breach(struct hearing *hearing, struct alert *alert, double value, const char *text)
{
    bool is_blindness = g_str_equal(alert->group, GROUP_OF_BLINDNESS);
    if (!alert->id) {
        g_autofree char *id = g_uuid_string_random();
        alert->id = sc_arena_copy(&hearing->arena, sc_span_of(id));
        alert->since_ns = hearing->tick_ns;
    }
    alert->breaches += alert->tick_ns != hearing->tick_ns;
    alert->unknowns = 0;
    int64_t wait_ns = is_blindness ? hearing->rule->blind_after_ns : hearing->rule->for_ns;
    if (alert->told || alert->breaches > wait_ns / SC_MINUTE)
        announce(hearing, alert, is_blindness ? SC_NOTICE_BLIND : SC_NOTICE_FIRING, value, text);
    save(hearing, alert, value, text);
}

static void hear(struct hearing *hearing, const struct sample *sample)
{
    struct alert alert = take_alert(hearing, sample->group);
    if (!alert.id && (sample->verdict != VERDICT_BREACHED || hearing->open >= SC_ALERT_GROUPS_MAX))
        return;
    hearing->open += !alert.id;
    const char *text = sample_in_words(hearing->rule, sample, hearing->tick_ns, &hearing->arena);
    if (sample->verdict == VERDICT_BREACHED) {
        breach(hearing, &alert, sample->value, text);
        return;
    }
    alert.unknowns += alert.tick_ns != hearing->tick_ns;
    bool is_unsure = sample->verdict == VERDICT_UNKNOWN && alert.told;
    if (sample->may_be_a_fluke ? alert.unknowns < 2 : is_unsure && alert.unknowns < UNKNOWNS_MAX)
        save(hearing, &alert, sample->value, text);
    else
        end_alert(hearing, &alert,
                  sample->verdict == VERDICT_FINE ? SC_NOTICE_RESOLVED : SC_NOTICE_WITHDRAWN,
                  sample->value, text);
}

/* By name, so that notices come in an order that does not depend on a hash. The caller frees it. */
static GList *unheard_groups(const struct hearing *hearing)
{
    return g_list_sort(g_hash_table_get_keys(hearing->unheard), (GCompareFunc)g_strcmp0);
}

static void hear_unlisted(struct hearing *hearing, const struct reading *reading)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < reading->samples->len; i++)
        g_hash_table_add(listed, (void *)g_array_index(reading->samples, struct sample, i).group);
    g_autoptr(GList) groups = unheard_groups(hearing);
    for (const GList *group = groups; group; group = group->next) {
        if (!g_hash_table_contains(listed, group->data))
            hear(hearing, &(struct sample){group->data, reading->unlisted,
                                           .value = reading->unlisted == VERDICT_FINE ? 0 : NAN});
    }
}

static void hear_reading(struct hearing *hearing, const struct reading *reading)
{
    const struct rule *rule = hearing->rule;
    struct alert blindness = take_alert(hearing, GROUP_OF_BLINDNESS);
    if (blindness.id)
        end_alert(hearing, &blindness, SC_NOTICE_SIGHTED, NAN, "the rule is evaluated again");
    hear_unlisted(hearing, reading);

    bool has_data = reading->unlisted == VERDICT_FINE;
    double worst = has_data ? 0 : NAN;
    for (unsigned i = 0; i < reading->samples->len; i++) {
        const struct sample *sample = &g_array_index(reading->samples, struct sample, i);
        hear(hearing, sample);
        has_data |= sample->verdict != VERDICT_UNKNOWN;
        worst = (rule->fires_below ? fmin : fmax)(worst, sample->value);
    }
    db_run(hearing->alerts->db,
           "UPDATE rules SET tried_tick = ?1, judged_tick = ?1, has_data = ?2, value = ?3,"
           " completed_as_of = ?4, cause = NULL WHERE name = ?5",
           DB_INT(hearing->tick_ns), DB_INT(has_data), DB_REAL(worst),
           DB_TEXT(reading->completed_as_of), DB_TEXT(rule->name));
}

/* The rule's other alerts stay as they are: not knowing is no good news. */
static void hear_fault(struct hearing *hearing, const char *cause)
{
    struct alert blindness = take_alert(hearing, GROUP_OF_BLINDNESS);
    breach(hearing, &blindness, NAN,
           sc_arena_printf(&hearing->arena, "the rule cannot be evaluated: %s", cause));
    db_run(hearing->alerts->db, "UPDATE rules SET tried_tick = ?, cause = ? WHERE name = ?",
           DB_INT(hearing->tick_ns), DB_TEXT(cause), DB_TEXT(hearing->rule->name));
}

void judge(struct alerts *alerts, struct evaluation *evaluation, int64_t now_tick_ns)
{
    const struct reading *reading = &evaluation->reading;
    if (!db_scalar(alerts->db, "SELECT 1 FROM rules WHERE name = ? AND content = ?",
                   DB_TEXT(evaluation->rule.name), DB_TEXT(evaluation->content)))
        return;
    bool is_fault = reading->fault.code != SC_CODE_NONE;
    struct hearing hearing;
    hearing_open(&hearing, alerts, &evaluation->rule, is_fault ? now_tick_ns : reading->tick_ns);
    if (is_fault)
        hear_fault(&hearing, reading->fault.message);
    else
        hear_reading(&hearing, reading);
    hearing_close(&hearing);
}

void judge_withdraw_all(struct alerts *alerts, const struct rule *rule, const char *cause)
{
    struct hearing hearing;
    hearing_open(&hearing, alerts, rule, 0);
    g_autoptr(GList) groups = unheard_groups(&hearing);
    for (const GList *group = groups; group; group = group->next) {
        struct alert alert = take_alert(&hearing, group->data);
        end_alert(&hearing, &alert, SC_NOTICE_WITHDRAWN, NAN, cause);
    }
    hearing_close(&hearing);
}
