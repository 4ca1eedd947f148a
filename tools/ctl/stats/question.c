#include "tools/ctl/stats/question.h"

#include "engine/analytics/buckets.h"
#include "engine/runtime/zone.h"
#include "proto/answer.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/output.h"
#include "tools/ctl/workflows/definitions.h"

enum { BUCKETS_DEFAULT = 14 };

bool add_window(struct ctl *ctl, cJSON *body, int64_t length_ns, struct sc_error *error)
{
    int64_t until_ns = flag_moment(ctl, "until", sc_wall_clock_ns());
    int64_t since_ns =
        flag_moment(ctl, "since", length_ns ? (until_ns - length_ns) / SC_MINUTE * SC_MINUTE : 0);
    if (since_ns >= until_ns)
        return misuse(ctl, error, "--since (%s) must be before %s (%s)",
                      sc_instant_text(since_ns).text, ctl_flag(ctl, "until") ? "--until" : "now",
                      sc_instant_text(until_ns).text);
    sc_add_instant(body, "since", since_ns);
    sc_add_instant(body, "until", ctl_flag(ctl, "until") ? until_ns : 0);
    return true;
}

/* The words of a question that have a shorter name as an option, or a unit in their own. */
static const char *in_full(const char *flag, const char *word, const char *of,
                           struct sc_arena *arena)
{
    if (g_str_equal(flag, "by") && g_str_equal(word, "reason"))
        return "failure_reason";
    if (g_str_equal(flag, "by") && g_str_equal(word, "step") && g_strcmp0(of, "runs") == 0)
        return "failed_step";
    if (!g_str_equal(flag, "metric"))
        return word;
    const char *with_unit = sc_arena_printf(arena, "%s_ns", word);
    if (sc_word_value(&sc_metrics, with_unit) >= 0)
        return with_unit;
    return g_str_equal(word, "histogram") ? sc_word(&sc_metrics, SC_METRIC_HISTOGRAM) : word;
}

bool add_list(const struct ctl *ctl, const char *flag, cJSON *body, const char *member)
{
    const GPtrArray *values = ctl_flag_values(ctl, flag);
    if (!values)
        return false;
    SC_ARENA(arena);
    const char *of = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(body, "of"));
    cJSON *list = cJSON_AddArrayToObject(body, member);
    for (unsigned i = 0; i < values->len; i++) {
        /* A subject may have a comma in it. */
        g_auto(GStrv) words = g_strsplit(values->pdata[i], ",", g_str_equal(flag, "subject"));
        for (char **word = words; *word; word++)
            cJSON_AddItemToArray(list,
                                 cJSON_CreateString(in_full(flag, g_strstrip(*word), of, &arena)));
    }
    return true;
}

bool add_label(struct ctl *ctl, cJSON *body, struct sc_error *error)
{
    const GPtrArray *labels = ctl_flag_values(ctl, "label");
    if (labels && labels->len > 1)
        return misuse(ctl, error,
                      "statistics are kept for each label apart, so --label can be given only "
                      "once; `engine-ctl list` takes several");
    if (labels)
        add_labels(ctl, body);
    return true;
}

static bool add_filters(struct ctl *ctl, cJSON *body, enum sc_stats_of of, struct sc_error *error)
{
    static const char *const flags[SC_DIMENSION_COUNT] = {
        [SC_BY_TYPE] = "type",   [SC_BY_STATUS] = "status", [SC_BY_REASON] = "reason",
        [SC_BY_STEP] = "step",   [SC_BY_KIND] = "kind",     [SC_BY_SUBJECT] = "subject",
        [SC_BY_LABEL] = "label",
    };
    for (int i = 0; i < SC_DIMENSION_COUNT; i++) {
        const char *member = sc_word(&sc_dimensions[of], i);
        if (!member && ctl_flag(ctl, flags[i]))
            return misuse(ctl, error, "--%s is for `engine-ctl stats %s`", flags[i],
                          sc_word(&sc_stats_ofs, of == SC_OF_RUNS ? SC_OF_STEPS : SC_OF_RUNS));
        if (i != SC_BY_LABEL)
            add_list(ctl, flags[i], body, member);
    }
    add_list(ctl, "exclude-reason", body, "exclude_failure_reason");
    return add_label(ctl, body, error);
}

/* A first bucket that is only a part of one would look like a quiet spell. */
static void begin_at_an_edge(cJSON *body, const struct question *buckets)
{
    const char *since = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(body, "since"));
    int64_t since_ns;
    if (!since || !sc_instant_parse(since, &since_ns) || since_ns < SC_DAY)
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(body, "since");
    sc_add_instant(body, "since", buckets_next_edge(buckets, since_ns - 1));
}

static bool add_buckets(struct ctl *ctl, cJSON *body, struct sc_error *error)
{
    if (!ctl_flag(ctl, "every"))
        return true;
    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    const char *zone =
        ctl_flag(ctl, "tz") ? ctl_flag(ctl, "tz") : g_time_zone_get_identifier(local);
    struct question buckets = {.zone = zone_find(zone, error),
                               .every_ns = flag_duration(ctl, "every", 0)};
    if (!buckets.zone)
        return misuse(ctl, error, "%s: %s",
                      ctl_flag(ctl, "tz") ? "--tz" : "name a zone for the buckets with --tz",
                      error->message);
    sc_add_text(body, "every", ctl_flag(ctl, "every"));
    sc_add_text(body, "time_zone", zone);
    if (!ctl_flag(ctl, "since") && buckets.every_ns >= SC_MINUTE)
        begin_at_an_edge(body, &buckets);
    return true;
}

cJSON *read_question(struct ctl *ctl, enum sc_stats_of of, struct sc_error *error)
{
    static const char *const usual_grouping[] = {"type", "step"};
    bool is_for_all_time = ctl_flag(ctl, "all") != NULL;
    if (is_for_all_time && (ctl_flag(ctl, "since") || ctl_flag(ctl, "every"))) {
        (void)misuse(ctl, error, "--all goes with neither --since nor --every");
        return NULL;
    }
    int64_t length_ns = MAX(SC_DAY, BUCKETS_DEFAULT * flag_duration(ctl, "every", 0));
    g_autoptr(cJSON) body = body_with("of", sc_word(&sc_stats_ofs, (int)of));
    if (!add_window(ctl, body, is_for_all_time ? 0 : length_ns, error) ||
        !add_filters(ctl, body, of, error) || !add_buckets(ctl, body, error))
        return NULL;
    if (!add_list(ctl, "by", body, "group_by") && !ctl_flag(ctl, "every"))
        cJSON_AddItemToObject(body, "group_by",
                              cJSON_CreateStringArray(usual_grouping, of == SC_OF_RUNS ? 1 : 2));
    add_list(ctl, "metric", body, "metrics");
    sc_add_text(body, "coarsest_tier", ctl_flag(ctl, "tier"));
    return g_steal_pointer(&body);
}

void remark_on_unknown_names(struct ctl *ctl, struct sc_span answer)
{
    cJSON *types = cJSON_CreateObject();
    add_list(ctl, "type", types, "type");
    warn_of_unknown_types(ctl, json_of(types, &ctl->arena));
    SC_ARENA(arena);
    for (struct sc_json_walk reason = sc_json_walk(array_in(answer, "/unknown_reasons"));
         sc_json_next(&reason);)
        remark("No run fails for the reason \"%s\", so it matches and excludes nothing. A reason "
               "is %s.",
               as_text(reason.value, &arena), sc_word_list(&sc_reasons).text);
}
