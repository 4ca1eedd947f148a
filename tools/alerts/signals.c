#include "tools/alerts/signals.h"

#include <math.h>

#include "proto/bounds.h"
#include "proto/subjects.h"
#include "tools/common/json.h"

#define ENGINE "the engine"

/* After its start the engine has yet to send its commands again, and to hear who takes them. */
static const int64_t engine_settling_ns = 5 * SC_SECOND;

static struct sample *add_sample(struct evaluation *evaluation, const char *group, double value,
                                 int64_t count)
{
    const struct rule *rule = &evaluation->rule;
    struct sample sample = {group, VERDICT_FINE, value, .count = count};
    if (isnan(value) || count < rule->stats.min_count)
        sample = (struct sample){group, VERDICT_UNKNOWN, NAN, .count = count};
    else if (rule->fires_below ? value < rule->threshold : value > rule->threshold)
        sample.verdict = VERDICT_BREACHED;
    GArray *samples = g_array_append_val(evaluation->reading.samples, sample);
    return &g_array_index(samples, struct sample, samples->len - 1);
}

/* ---- Statistics ---- */

/* All but the metrics of a row. */
static const char *group_of(struct sc_span row, struct sc_arena *arena)
{
    cJSON *group = cJSON_CreateObject();
    for (struct sc_json_walk walk = sc_json_walk(row); sc_json_next(&walk);) {
        const char *name = sc_json_text(walk.key, arena);
        if (name && sc_word_value(&sc_metrics, name) < 0)
            sc_add_json(group, name, walk.value);
    }
    return json_of(group, arena).text;
}

static void add_row(struct evaluation *evaluation, const char *group, struct sc_span row)
{
    const char *metric = sc_word(&sc_metrics, (int)evaluation->rule.stats.metric);
    double ended = number_in(row, "/count") - number_in(row, "/open");
    add_sample(evaluation, group, number_in(sc_json_member(row, metric), ""),
               isnan(ended) ? 0 : (int64_t)ended);
}

/* It asks for every metric, so that rules that differ only in theirs ask the same. */
static void read_stats(struct evaluation *evaluation, struct asker *asker)
{
    const struct rule *rule = &evaluation->rule;
    struct reading *reading = &evaluation->reading;
    struct sc_span query = sc_span_of(rule->stats.query);
    cJSON *body = object_from(query);
    sc_add_instant(body, "since", reading->tick_ns - rule->stats.over_ns);
    sc_add_instant(body, "until", reading->tick_ns);
    sc_add_text(body, "coarsest_tier", sc_word(&sc_tiers, SC_TIER_MINUTE));
    struct sc_span answer = asker_ask(asker, ENGINE, SC_SUBJECT_STATS_QUERY, body, &reading->fault);
    if (!answer.text)
        return;
    if (sc_json_count(array_in(query, "/group_by")) == 0) {
        add_row(evaluation, GROUP_OF_ALL, sc_json_member(answer, "total"));
        return;
    }
    reading->unlisted = rule->unit == UNIT_COUNT ? VERDICT_FINE : VERDICT_UNKNOWN;
    for (struct sc_json_walk row = sc_json_walk(array_in(answer, "/rows")); sc_json_next(&row);)
        add_row(evaluation, group_of(row.value, &evaluation->arena), row.value);
}

/* ---- The engine's status ---- */

static bool is_settling(struct sc_span status, struct sc_arena *arena)
{
    int64_t age_ns = sc_wall_clock_ns() - sc_json_instant_at(status, "/started_at");
    return g_strcmp0(sc_json_text(sc_json_member(status, "catch"), arena), "catching_up") == 0 ||
           ABS(age_ns) < engine_settling_ns;
}

static void add_subject(struct evaluation *evaluation, struct sc_span load)
{
    const struct rule *rule = &evaluation->rule;
    const char *subject = sc_json_text(sc_json_member(load, "subject"), &evaluation->arena);
    if (!subject || (rule->subject && !g_str_equal(subject, rule->subject)))
        return;
    double waiting = number_in(load, "/waiting"), turned_away = number_in(load, "/no_worker");
    double value = waiting + number_in(load, "/unanswered");
    if (rule->signal == SC_SIGNAL_NO_WORKER)
        value = turned_away > 0 ? turned_away + waiting : 0;
    const char *group = json_of(body_with("subject", subject), &evaluation->arena).text;
    struct sample *sample = add_sample(evaluation, group, value, 0);
    /* A command that has just been sent again has not yet been turned away again. */
    sample->may_be_a_fluke = rule->signal == SC_SIGNAL_NO_WORKER && value == 0;
}

static void read_status(struct evaluation *evaluation, struct asker *asker)
{
    const struct rule *rule = &evaluation->rule;
    struct reading *reading = &evaluation->reading;
    struct sc_span status =
        asker_ask(asker, ENGINE, SC_SUBJECT_STATUS, cJSON_CreateObject(), &reading->fault);
    if (!status.text)
        return;
    if (rule->backlog != BACKLOG_COMMANDS) {
        struct sc_span backlog = sc_json_member(status, sc_word(&backlogs, (int)rule->backlog));
        add_sample(evaluation, GROUP_OF_ALL, number_in(backlog, ""), 0);
    } else if (is_settling(status, &evaluation->arena)) {
        sc_error_set(&reading->fault, SC_CODE_UNAVAILABLE, ENGINE " is still resuming its work");
    } else {
        struct sc_span loads = array_in(status, "/subjects");
        reading->unlisted = sc_json_count(loads) < SC_PAGE_MAX ? VERDICT_FINE : VERDICT_UNKNOWN;
        for (struct sc_json_walk load = sc_json_walk(loads); sc_json_next(&load);)
            add_subject(evaluation, load.value);
    }
}

void signal_read(struct evaluation *evaluation, struct asker *asker)
{
    evaluation->reading.unlisted = VERDICT_UNKNOWN;
    if (evaluation->rule.signal == SC_SIGNAL_STATS)
        read_stats(evaluation, asker);
    else if (evaluation->rule.signal == SC_SIGNAL_REPORT_LATE)
        signal_read_report(evaluation, asker);
    else
        read_status(evaluation, asker);
}
