#include "tools/alerts/rule.h"

#include <inttypes.h>
#include <math.h>

#include "engine/runtime/schedule.h"
#include "tools/alerts/rule_stats.h"
#include "tools/common/json.h"

static const char *const backlog_words[] = {
    [BACKLOG_COMMANDS] = "commands",
    [BACKLOG_QUEUED_RUNS] = "queued_runs",
    [BACKLOG_OPEN_RUNS] = "open_runs",
};
const struct sc_vocabulary backlogs = SC_VOCABULARY(backlog_words);

static const char *const owed_words[] = {
    [OWED_SAME_DAY] = "same_day",
    [OWED_PREVIOUS_DAY] = "previous_day",
    [OWED_PREVIOUS_WORKING_DAY] = "previous_working_day",
};
const struct sc_vocabulary owed_dates = SC_VOCABULARY(owed_words);

/* ---- What every rule has ---- */

static const char *target_subject_fault(const char *text)
{
    return strstr(text, "://") ? "must be a NATS subject, and not a URL"
                               : sc_outbound_subject_fault(text);
}

static const char *webhook_name_fault(const char *text)
{
    return sc_name_fault(text) ? "must be the NAME of a [webhook NAME] in the server's "
                                 "configuration, which is the only place for a URL"
                               : NULL;
}

static const char *read_target(struct sc_reader *parent, struct sc_span item, int index)
{
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, item, "notify[%d]", index);
    const char *subject = sc_read_text(&reader, "subject", SC_OPTIONAL, target_subject_fault);
    const char *webhook = sc_read_text(&reader, "webhook", SC_OPTIONAL, webhook_name_fault);
    if (!sc_reader_finish(&reader))
        return NULL;
    if (!subject != !webhook)
        return sc_arena_printf(reader.arena, "%s%s", subject ? TARGET_SUBJECT : TARGET_WEBHOOK,
                               subject ? subject : webhook);
    sc_reader_refuse(&reader, NULL, SC_CODE_INVALID, "must have either `subject` or `webhook`");
    return NULL;
}

static const char *read_targets(struct sc_reader *reader)
{
    struct sc_span list = sc_read_value(reader, "notify", SC_REQUIRED, SC_JSON_ARRAY);
    const char *targets[SC_ALERT_TARGETS_MAX + 1] = {0};
    int count = 0;
    if (list.text && sc_json_count(list) > SC_ALERT_TARGETS_MAX)
        sc_reader_refuse(reader, "notify", SC_CODE_TOO_LARGE, "may have at most %d targets",
                         SC_ALERT_TARGETS_MAX);
    for (struct sc_json_walk walk = sc_json_walk(array_in(list, ""));
         sc_reader_ok(reader) && sc_json_next(&walk);) {
        const char *target = read_target(reader, walk.value, count);
        if (target && g_strv_contains(targets, target))
            sc_reader_refuse(reader, "notify", SC_CODE_INVALID, "has %s twice", target);
        else if (target)
            targets[count++] = target;
    }
    return json_of(cJSON_CreateStringArray(targets, count), reader->arena).text;
}

static int64_t read_minutes(struct sc_reader *reader, const char *member, int64_t min_ns,
                            int64_t fallback_ns)
{
    int64_t duration_ns = sc_read_duration(reader, member, min_ns, fallback_ns);
    if (duration_ns % SC_MINUTE != 0)
        sc_reader_refuse(reader, member, SC_CODE_INVALID,
                         "must be whole minutes, as rules are evaluated once a minute");
    return duration_ns;
}

static void read_common(struct sc_reader *reader, struct rule *rule)
{
    rule->name = sc_read_text(reader, "name", SC_REQUIRED, sc_name_fault);
    rule->description = sc_read_text(reader, "description", SC_OPTIONAL, sc_note_fault);
    const char *severity = sc_read_text(reader, "severity", SC_OPTIONAL, sc_name_fault);
    rule->severity = severity ? severity : "warning";
    rule->targets = read_targets(reader);
    rule->for_ns = read_minutes(reader, "for", 0, 0);
    rule->blind_after_ns = read_minutes(reader, "blind_after", SC_MINUTE, 5 * SC_MINUTE);
    rule->signal = (enum sc_alert_signal)sc_read_word(reader, "signal", SC_OPTIONAL,
                                                      &sc_alert_signals, SC_SIGNAL_STATS);
}

/* ---- The threshold ---- */

/* NAN if it is none of that unit. */
static double threshold_of(struct sc_span value, enum unit unit, struct sc_arena *arena)
{
    const char *text = sc_json_text(value, arena);
    int64_t whole;
    if (unit == UNIT_DURATION)
        return text && sc_duration_parse(text, &whole) ? (double)whole : NAN;
    if (unit == UNIT_COUNT)
        return sc_json_integer(value, &whole) && whole >= 0 ? (double)whole : NAN;
    if (text && !g_regex_match_simple("^\\d+(\\.\\d+)? ?%$", text, 0, 0))
        return NAN;
    if (!text && sc_json_kind(value) != SC_JSON_NUMBER)
        return NAN;
    /* Moving the point in the text keeps "1.1%" equal to the 0.011 that the engine says. */
    const char *number = text ? sc_arena_printf(arena, "%.*se-2", (int)strcspn(text, " %"), text)
                              : sc_arena_copy(arena, value);
    double rate = g_ascii_strtod(number, NULL);
    return rate >= 0 && rate <= 1 ? rate : NAN;
}

static struct sc_span read_given(struct sc_reader *reader, const char *member)
{
    struct sc_span value = sc_read_any(reader, member);
    return is_given(value) ? value : SC_NO_SPAN;
}

/* After the reader's finish, so that a misspelled `above` is named as it was written. */
static bool settle_threshold(struct sc_reader *reader, struct sc_span above, struct sc_span below,
                             struct rule *rule)
{
    static const char *const expected[] = {
        [UNIT_COUNT] = "a whole number, such as 100",
        [UNIT_RATE] = "a share from 0 to 1, or a percentage such as \"5%\"",
        [UNIT_DURATION] = "a duration, such as \"30s\"",
    };
    if (!above.text == !below.text)
        return sc_reader_refuse(reader, NULL, SC_CODE_INVALID,
                                "a rule must have either `above` or `below`");
    const char *member = below.text ? "below" : "above";
    rule->threshold = threshold_of(below.text ? below : above, rule->unit, reader->arena);
    if (isnan(rule->threshold))
        return sc_reader_refuse(reader, member, SC_CODE_INVALID, "must be %s",
                                expected[rule->unit]);
    bool is_beyond_reach =
        below.text ? rule->threshold <= 0 : rule->unit == UNIT_RATE && rule->threshold >= 1;
    return !is_beyond_reach ||
           sc_reader_refuse(reader, member, SC_CODE_INVALID,
                            "no value is %s that, so the rule could never fire", member);
}

/* ---- The signals. Each finishes the reader, and gives rule->watched or NULL. ---- */

static const char *read_stats(struct sc_reader *reader, struct rule *rule)
{
    struct sc_span above = read_given(reader, "above"), below = read_given(reader, "below");
    rule->fires_below = below.text != NULL;
    rule_read_stats(reader, rule);
    if (!sc_reader_finish(reader) || !settle_threshold(reader, above, below, rule))
        return NULL;
    return sc_arena_printf(reader->arena, "stats %s %" PRId64 " %s",
                           sc_word(&sc_metrics, (int)rule->stats.metric), rule->stats.over_ns,
                           rule->stats.query);
}

static const char *read_backlog(struct sc_reader *reader, struct rule *rule)
{
    rule->backlog = (enum backlog)sc_read_word(reader, "of", SC_OPTIONAL, &backlogs, 0);
    rule->subject = sc_read_text(reader, "subject", SC_OPTIONAL, sc_subject_fault);
    if (rule->subject && rule->backlog != BACKLOG_COMMANDS)
        sc_reader_refuse(reader, "subject", SC_CODE_INVALID, "is only for a backlog of commands");
    struct sc_span above = sc_read_value(reader, "above", SC_REQUIRED, SC_JSON_NUMBER);
    if (!sc_reader_finish(reader) || !settle_threshold(reader, above, SC_NO_SPAN, rule))
        return NULL;
    return sc_arena_printf(reader->arena, "backlog %s %s", sc_word(&backlogs, (int)rule->backlog),
                           rule->subject ? rule->subject : "");
}

static const char *read_no_worker(struct sc_reader *reader, struct rule *rule)
{
    rule->subject = sc_read_text(reader, "subject", SC_OPTIONAL, sc_subject_fault);
    if (!sc_reader_finish(reader))
        return NULL;
    return sc_arena_printf(reader->arena, "no_worker %s", rule->subject ? rule->subject : "");
}

static const char *time_of_day_fault(const char *text)
{
    return g_regex_match_simple("^([01]?[0-9]|2[0-3]):[0-5][0-9]\\z", text, 0, 0)
               ? NULL
               : "must be a time of day from 00:00 to 23:59, such as 07:00";
}

static const char *days_fault(const char *text)
{
    g_autofree char *cron_text = g_strconcat("0 0 0 * * ", text, NULL);
    struct sc_cron cron;
    struct sc_error unused;
    return sc_cron_parse(cron_text, &cron, &unused)
               ? NULL
               : "must be days of the week as a cron has them, such as mon-fri or mon,thu";
}

static const char *read_report(struct sc_reader *reader, struct rule *rule)
{
    rule->unit = UNIT_DURATION;
    rule->report.name = sc_read_text(reader, "report", SC_REQUIRED, sc_name_fault);
    const char *by = rule->report.by = sc_read_text(reader, "by", SC_REQUIRED, time_of_day_fault);
    const char *days = sc_read_text(reader, "days", SC_OPTIONAL, days_fault);
    rule->report.days = days ? days : "*";
    rule->report.time_zone = schedule_read_zone(reader);
    rule->report.calendars = schedule_read_calendars(reader);
    rule->report.as_of = (enum owed_date)sc_read_word(reader, "as_of", SC_OPTIONAL, &owed_dates, 0);
    if (!sc_reader_finish(reader))
        return NULL;
    int colon = (int)strcspn(by, ":");
    const char *cron = sc_arena_printf(reader->arena, "0 %s %.*s * * %s", by + colon + 1, colon, by,
                                       rule->report.days);
    if (!timetable_parse(cron, rule->report.time_zone, &rule->report.deadlines, reader->error))
        return NULL;
    return sc_arena_printf(reader->arena, "report %s %s %s %s %s", rule->report.name, cron,
                           rule->report.time_zone, rule->report.calendars,
                           sc_word(&owed_dates, (int)rule->report.as_of));
}

bool rule_parse(struct sc_span text, struct sc_arena *arena, struct rule *rule,
                struct sc_error *error)
{
    static const char *(*const readers[])(struct sc_reader *, struct rule *) = {
        [SC_SIGNAL_STATS] = read_stats,
        [SC_SIGNAL_BACKLOG] = read_backlog,
        [SC_SIGNAL_NO_WORKER] = read_no_worker,
        [SC_SIGNAL_REPORT_LATE] = read_report,
    };
    *rule = (struct rule){0};
    if (text.length > SC_ALERT_RULE_BYTES_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE, "the rule has %zu bytes, and the limit is %d",
                       text.length, SC_ALERT_RULE_BYTES_MAX);
    struct sc_reader reader;
    sc_reader_open(&reader, text, arena, error);
    read_common(&reader, rule);
    rule->watched = readers[rule->signal](&reader, rule);
    return rule->watched != NULL;
}
