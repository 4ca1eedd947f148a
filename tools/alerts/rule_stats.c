#include "tools/alerts/rule_stats.h"

#include "engine/analytics/question.h"
#include "tools/common/json.h"

enum { RATE_MIN_COUNT_DEFAULT = 10 };
static const int64_t over_default_ns = 15 * SC_MINUTE;

static gboolean add_word(void *word, void *unused G_GNUC_UNUSED, void *array)
{
    cJSON_AddItemToArray(array, cJSON_CreateString(word));
    return false;
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void add_sorted(cJSON *object, const char *member, word_list words)
{
    if (!words)
        return;
    g_autoptr(GTree) sorted = g_tree_new(compare_words);
    for (; *words; words++)
        g_tree_insert(sorted, (void *)*words, NULL);
    g_tree_foreach(sorted, add_word, cJSON_AddArrayToObject(object, member));
}

static const char *spell(const struct question *question, struct sc_arena *arena)
{
    const struct sc_vocabulary *dimensions = &sc_dimensions[question->of];
    cJSON *query = cJSON_CreateObject();
    sc_add_text(query, "of", sc_word(&sc_stats_ofs, (int)question->of));
    cJSON *group_by = cJSON_AddArrayToObject(query, "group_by");
    for (int i = 0; i < SC_BY_LABEL; i++) {
        if (question->only[i])
            add_sorted(query, sc_word(dimensions, i), question->only[i]);
        if (has_bit(question->grouped, i))
            cJSON_AddItemToArray(group_by, cJSON_CreateString(sc_word(dimensions, i)));
    }
    add_sorted(query, "exclude_failure_reason", question->excluded_reasons);
    if (question->only[SC_BY_LABEL])
        sc_add_text(cJSON_AddObjectToObject(query, "labels"), question->label,
                    *question->only[SC_BY_LABEL]);
    if (has_bit(question->grouped, SC_BY_LABEL))
        cJSON_AddItemToArray(
            group_by, cJSON_CreateString(
                          sc_arena_printf(arena, SC_LABEL_DIMENSION_PREFIX "%s", question->label)));
    return json_of(query, arena).text;
}

/* A question only lists an unknown reason, where a rule with one would keep quiet for ever. */
static void refuse_unknown_reasons(struct sc_reader *query, const char *member, word_list reasons)
{
    for (; reasons && *reasons; reasons++) {
        if (sc_word_value(&sc_reasons, *reasons) < 0)
            sc_reader_refuse(query, member, SC_CODE_INVALID, "takes %s, not \"%.64s\"",
                             sc_word_list(&sc_reasons).text, *reasons);
    }
}

static bool picks_failures(const struct question *question, enum sc_dimension dimension)
{
    return question->only[dimension] || has_bit(question->grouped, (int)dimension);
}

static void refuse_senseless(struct sc_reader *query, const struct question *question,
                             const struct rule *rule)
{
    refuse_unknown_reasons(query, "failure_reason", question->only[SC_BY_REASON]);
    refuse_unknown_reasons(query, "exclude_failure_reason", question->excluded_reasons);
    for (int i = 0; i < SC_BY_LABEL; i++) {
        if (question->only[i] && !*question->only[i])
            sc_reader_refuse(query, sc_word(&sc_dimensions[question->of], i), SC_CODE_INVALID,
                             "is empty, and so would match nothing");
    }
    if (rule->stats.metric == SC_METRIC_FAILURE_RATE &&
        (picks_failures(question, SC_BY_REASON) ||
         (question->of == SC_OF_RUNS && picks_failures(question, SC_BY_STEP))))
        sc_reader_refuse(query, NULL, SC_CODE_INVALID,
                         "sets the failures apart, so their failure_rate is always 100%%; "
                         "watch the metric \"failed\"");
    if (rule->unit == UNIT_COUNT && rule->fires_below && question->grouped)
        sc_reader_refuse(query, "group_by", SC_CODE_INVALID,
                         "cannot go with a count that is `below`, as a group that has nothing is "
                         "not seen; write a rule with a filter for each");
}

static void read_query(struct sc_reader *reader, struct rule *rule)
{
    static const char *const the_rules_own[] = {"since",   "until",         "every", "time_zone",
                                                "metrics", "coarsest_tier", NULL};
    struct sc_span members = sc_read_value(reader, "query", SC_OPTIONAL, SC_JSON_OBJECT);
    struct sc_reader query;
    sc_reader_enter(&query, reader, members, "query");
    for (const char *const *member = the_rules_own; members.text && *member; member++) {
        if (sc_json_member(members, *member).text)
            sc_reader_refuse(&query, *member, SC_CODE_INVALID,
                             "has no place here; the rule's `over` and `metric` say that");
    }
    struct question question;
    if (!question_read(&query, &question))
        return;
    refuse_senseless(&query, &question, rule);
    rule->stats.query = spell(&question, reader->arena);
}

static enum unit unit_of(enum sc_metric metric)
{
    if (metric == SC_METRIC_FAILURE_RATE || metric == SC_METRIC_WARNING_RATE)
        return UNIT_RATE;
    return metric >= SC_METRIC_P50 ? UNIT_DURATION : UNIT_COUNT;
}

void rule_read_stats(struct sc_reader *reader, struct rule *rule)
{
    const struct sc_vocabulary numbers = {sc_metrics.words, SC_METRIC_HISTOGRAM};
    rule->stats.metric = (enum sc_metric)sc_read_word(reader, "metric", SC_REQUIRED, &numbers, 0);
    rule->unit = unit_of(rule->stats.metric);

    rule->stats.over_ns = sc_read_duration(reader, "over", SC_MINUTE, over_default_ns);
    if (rule->stats.over_ns % SC_MINUTE != 0 || rule->stats.over_ns > RULE_OVER_MAX_NS)
        sc_reader_refuse(reader, "over", SC_CODE_INVALID, "must be whole minutes, at most %s",
                         sc_duration_text(RULE_OVER_MAX_NS).text);

    int64_t min_count = sc_read_integer(reader, "min_count", 1, INT32_MAX, 0);
    if (rule->unit == UNIT_COUNT && min_count > 0)
        sc_reader_refuse(reader, "min_count", SC_CODE_INVALID, "is only for rates and durations");
    if (min_count == 0 && rule->unit != UNIT_COUNT)
        min_count = rule->unit == UNIT_RATE ? RATE_MIN_COUNT_DEFAULT : 1;
    rule->stats.min_count = min_count;
    read_query(reader, rule);
}
