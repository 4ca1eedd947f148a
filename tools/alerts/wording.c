#include "tools/alerts/wording.h"

#include <inttypes.h>
#include <math.h>

const char *value_in_words(const struct rule *rule, double value, struct sc_arena *arena)
{
    if (isnan(value))
        return NULL;
    if (rule->unit == UNIT_DURATION)
        return sc_arena_printf(arena, "%s", sc_duration_rough((int64_t)value).text);
    return rule->unit == UNIT_RATE ? sc_arena_printf(arena, "%.4g%%", 100 * value)
                                   : sc_arena_printf(arena, "%.0f", value);
}

static const char *limit_in_words(const struct rule *rule, struct sc_arena *arena)
{
    return sc_arena_printf(arena, "%s %s", rule->fires_below ? "below" : "above",
                           rule->unit == UNIT_DURATION
                               ? sc_duration_text((int64_t)rule->threshold).text
                               : value_in_words(rule, rule->threshold, arena));
}

/* "a|b" of an array, and "name:value" of an object. */
static void append_values(GString *words, struct sc_span value, const char *between,
                          struct sc_arena *arena)
{
    if (sc_json_kind(value) < SC_JSON_ARRAY) {
        const char *text = sc_json_text(value, arena);
        g_string_append(words, text ? text : sc_arena_copy(arena, value));
        return;
    }
    const char *before = "";
    for (struct sc_json_walk walk = sc_json_walk(value); sc_json_next(&walk); before = between) {
        g_string_append(words, before);
        if (walk.in_object)
            g_string_append_printf(words, "%s:", sc_json_text(walk.key, arena));
        g_string_append(words, sc_json_text(walk.value, arena));
    }
}

/* The group's members, and the query's filters that the group does not narrow. */
static void append_traits(GString *words, struct sc_span object, struct sc_span unless_in,
                          struct sc_arena *arena)
{
    for (struct sc_json_walk walk = sc_json_walk(object); sc_json_next(&walk);) {
        const char *name = sc_json_text(walk.key, arena);
        if (g_str_equal(name, "of") || g_str_equal(name, "group_by") ||
            sc_json_member(unless_in, name).text)
            continue;
        g_string_append_printf(words, "%s%s=", words->len > 0 ? ", " : "", name);
        append_values(words, walk.value, "|", arena);
    }
}

static const char *metric_in_words(const struct rule *rule, const char *group,
                                   struct sc_arena *arena)
{
    struct sc_span query = sc_span_of(rule->stats.query);
    g_autoptr(GString) traits = g_string_new(NULL);
    append_traits(traits, sc_span_of(group), SC_LITERAL("{}"), arena);
    append_traits(traits, query, sc_span_of(group), arena);
    const char *metric = sc_word(&sc_metrics, (int)rule->stats.metric);
    size_t length = strlen(metric) - (rule->unit == UNIT_DURATION ? strlen("_ns") : 0);
    return sc_arena_printf(arena, "%.*s%s of %s%s%s%s", (int)length, metric,
                           rule->unit == UNIT_DURATION ? " duration" : "",
                           sc_json_text(sc_json_member(query, "of"), arena),
                           traits->len > 0 ? " (" : "", traits->str, traits->len > 0 ? ")" : "");
}

static const char *backlog_in_words(const struct rule *rule, const char *subject,
                                    struct sc_arena *arena)
{
    if (rule->backlog == BACKLOG_COMMANDS)
        return sc_arena_printf(arena, "the backlog of commands on %s", subject);
    return rule->backlog == BACKLOG_QUEUED_RUNS ? "the number of queued runs"
                                                : "the number of open runs";
}

static const char *list_after(const char *before, struct sc_span list, struct sc_arena *arena)
{
    g_autoptr(GString) words = g_string_new(sc_json_count(list) > 0 ? before : "");
    append_values(words, list, " and ", arena);
    return sc_arena_printf(arena, "%s", words->str);
}

static const char *bare_condition(const struct rule *rule, struct sc_arena *arena)
{
    const char *subject = rule->subject ? rule->subject : "any subject";
    if (rule->signal == SC_SIGNAL_NO_WORKER)
        return sc_arena_printf(arena, "commands on %s find no worker", subject);
    if (rule->signal == SC_SIGNAL_BACKLOG)
        return sc_arena_printf(arena, "%s is %s", backlog_in_words(rule, subject, arena),
                               limit_in_words(rule, arena));
    if (rule->signal == SC_SIGNAL_STATS)
        return sc_arena_printf(
            arena, "%s over %s is %s%s", metric_in_words(rule, GROUP_OF_ALL, arena),
            sc_duration_text(rule->stats.over_ns).text, limit_in_words(rule, arena),
            list_after(" in any ", sc_json_member(sc_span_of(rule->stats.query), "group_by"),
                       arena));
    char *owed = sc_arena_printf(arena, "%s", sc_word(&owed_dates, (int)rule->report.as_of));
    return sc_arena_printf(
        arena, "the report %s for the %s has not completed by %s %s on %s%s", rule->report.name,
        g_strdelimit(owed, "_", ' '), rule->report.by, rule->report.time_zone,
        g_str_equal(rule->report.days, "*") ? "any day" : rule->report.days,
        list_after(", but for holidays of ", sc_span_of(rule->report.calendars), arena));
}

const char *condition_in_words(const struct rule *rule, struct sc_arena *arena)
{
    const char *condition = bare_condition(rule, arena);
    return rule->for_ns == 0 ? condition
                             : sc_arena_printf(arena, "%s, for %s", condition,
                                               sc_duration_text(rule->for_ns).text);
}

static const char *stats_sample_in_words(const struct rule *rule, const struct sample *sample,
                                         int64_t tick_ns, struct sc_arena *arena)
{
    const char *metric = metric_in_words(rule, sample->group, arena);
    const char *window =
        sc_arena_printf(arena, "in the %s to %s", sc_duration_text(rule->stats.over_ns).text,
                        sc_instant_text(tick_ns).text);
    if (sample->verdict == VERDICT_UNKNOWN)
        return sc_arena_printf(arena,
                               "%s is not known: %" PRId64 " ended %s, and it takes %" PRId64,
                               metric, sample->count, window, rule->stats.min_count);
    const char *among =
        rule->unit == UNIT_COUNT
            ? ""
            : sc_arena_printf(arena, " of the %" PRId64 " that ended", sample->count);
    return sc_arena_printf(
        arena, "%s was %s%s %s, which is %s%s", metric, value_in_words(rule, sample->value, arena),
        among, window, sample->verdict == VERDICT_FINE ? "not " : "", limit_in_words(rule, arena));
}

static const char *report_sample_in_words(const struct rule *rule, const struct sample *sample,
                                          struct sc_arena *arena)
{
    const char *report =
        sc_arena_printf(arena, "the report %s for %s", rule->report.name,
                        sc_json_text(sc_json_member(sc_span_of(sample->group), "as_of"), arena));
    if (sample->verdict == VERDICT_FINE)
        return sc_arena_printf(arena, "%s has completed", report);
    if (sample->verdict != VERDICT_BREACHED)
        return sc_arena_printf(arena, "%s was not seen to complete, and another date is now due",
                               report);
    return sc_arena_printf(arena, "%s was due by %s %s and has not completed; %s", report,
                           rule->report.by, rule->report.time_zone, sample->detail);
}

const char *sample_in_words(const struct rule *rule, const struct sample *sample, int64_t tick_ns,
                            struct sc_arena *arena)
{
    if (rule->signal == SC_SIGNAL_STATS)
        return stats_sample_in_words(rule, sample, tick_ns, arena);
    if (rule->signal == SC_SIGNAL_REPORT_LATE)
        return report_sample_in_words(rule, sample, arena);
    const char *subject = sc_json_text(sc_json_member(sc_span_of(sample->group), "subject"), arena);
    if (sample->verdict == VERDICT_UNKNOWN)
        return sc_arena_printf(arena, "%s is beyond the subjects that the engine lists", subject);
    if (rule->signal == SC_SIGNAL_BACKLOG)
        return sc_arena_printf(arena, "%s is %.0f, which is %s%s",
                               backlog_in_words(rule, subject, arena), sample->value,
                               sample->verdict == VERDICT_FINE ? "not " : "",
                               limit_in_words(rule, arena));
    if (sample->verdict == VERDICT_FINE)
        return sc_arena_printf(arena, "no command on %s waits for a worker", subject);
    return sc_arena_printf(arena, "no worker serves %s; commands that wait for one: %.0f", subject,
                           sample->value);
}
