#include "engine/analytics/question.h"

#include "engine/analytics/tiers.h"
#include "engine/core/memory.h"
#include "engine/runtime/zone.h"

/* One text, or an array of them. NULL if it is absent or at fault. */
static word_list read_list(struct sc_reader *reader, const char *member)
{
    struct sc_span value = sc_read_any(reader, member);
    if (!value.text || sc_json_kind(value) == SC_JSON_NULL)
        return NULL;
    if (sc_json_kind(value) != SC_JSON_ARRAY)
        value = sc_span_of(sc_arena_printf(reader->arena, "[%.*s]", SC_SPAN_ARGS(value)));
    size_t count = sc_json_count(value), i = 0;
    if (count > SC_FILTER_VALUES_MAX) {
        sc_reader_refuse(reader, member, SC_CODE_TOO_LARGE, "may have at most %d values",
                         SC_FILTER_VALUES_MAX);
        return NULL;
    }
    const char **list = arena_new(reader->arena, (count + 1) * sizeof *list);
    for (struct sc_json_walk walk = sc_json_walk(value); sc_json_next(&walk);)
        list[i++] = sc_reader_text_of(reader, member, walk.value, NULL);
    list[count] = NULL;
    return sc_reader_ok(reader) ? list : NULL;
}

/* A bit for each word. */
static unsigned words_of(struct sc_reader *reader, const char *member, word_list list,
                         const struct sc_vocabulary *vocabulary)
{
    unsigned bits = 0;
    for (; list && *list; list++) {
        int value = sc_word_value(vocabulary, *list);
        if (value >= 0)
            bits |= 1U << value;
        else
            sc_reader_refuse(reader, member, SC_CODE_INVALID, "takes %s, not \"%.64s\"",
                             sc_word_list(vocabulary).text, *list);
    }
    return bits;
}

static void name_label(struct sc_reader *reader, const char *member, const char *name,
                       struct question *question)
{
    if (question->label && g_strcmp0(question->label, name) != 0)
        sc_reader_refuse(reader, member, SC_CODE_INVALID,
                         "statistics are kept for each label apart, so a query can name only one; "
                         "instances.list takes several");
    question->label = name;
}

static void read_label_filter(struct sc_reader *reader, struct question *question)
{
    struct sc_span labels = sc_read_value(reader, "labels", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!labels.text)
        return;
    for (struct sc_json_walk walk = sc_json_walk(labels);
         sc_reader_ok(reader) && sc_json_next(&walk);) {
        name_label(reader, "labels", sc_reader_text_of(reader, "labels", walk.key, NULL), question);
        const char **values = arena_new(reader->arena, 2 * sizeof *values);
        values[0] = sc_reader_text_of(reader, "labels", walk.value, NULL);
        values[1] = NULL;
        question->only[SC_BY_LABEL] = values;
    }
}

static void read_filters(struct sc_reader *reader, struct question *question)
{
    for (int i = 0; i < SC_BY_LABEL; i++) {
        const char *member = sc_word(&sc_dimensions[question->of], i);
        question->only[i] = member ? read_list(reader, member) : NULL;
    }
    question->excluded_reasons = read_list(reader, "exclude_failure_reason");
    words_of(reader, "status", question->only[SC_BY_STATUS],
             question->of == SC_OF_RUNS ? &sc_run_statuses : &sc_step_statuses);
    words_of(reader, "kind", question->only[SC_BY_KIND], &sc_kinds);
    if (question->of == SC_OF_RUNS)
        read_label_filter(reader, question);
}

static void read_grouping(struct sc_reader *reader, struct question *question)
{
    for (word_list word = read_list(reader, "group_by"); word && *word; word++) {
        bool is_label =
            question->of == SC_OF_RUNS && g_str_has_prefix(*word, SC_LABEL_DIMENSION_PREFIX);
        if (is_label)
            name_label(reader, "group_by", *word + strlen(SC_LABEL_DIMENSION_PREFIX), question);
        question->grouped |= is_label ? 1U << SC_BY_LABEL
                                      : words_of(reader, "group_by", (const char *[]){*word, NULL},
                                                 &sc_dimensions[question->of]);
    }
    if (has_bit(question->grouped, SC_BY_LABEL) && !question->label)
        sc_reader_refuse(reader, "group_by", SC_CODE_INVALID, "name the label, as in label.desk");
    /* A for_each, its items and their undoing share a name, and must not be added up unseen. */
    if (question->of == SC_OF_STEPS && has_bit(question->grouped, SC_BY_STEP))
        question->grouped |= 1U << SC_BY_KIND;
}

static void read_time(struct sc_reader *reader, struct question *question)
{
    int64_t since_ns = sc_read_instant(reader, "since", TIME_FIRST);
    int64_t until_ns = sc_read_instant(reader, "until", TIME_LAST);
    question->since_ns = CLAMP(since_ns, TIME_FIRST, TIME_LAST);
    question->until_ns = CLAMP(until_ns, TIME_FIRST, TIME_LAST);
    if (since_ns > until_ns)
        sc_reader_refuse(reader, "until", SC_CODE_INVALID, "is before since");

    question->every_ns = sc_read_duration(reader, "every", SC_MINUTE, 0);
    if (question->every_ns % SC_MINUTE != 0)
        sc_reader_refuse(reader, "every", SC_CODE_INVALID, "must be a whole number of minutes");
    if (question->every_ns != 0 && question->since_ns == TIME_FIRST)
        sc_reader_refuse(reader, "every", SC_CODE_INVALID, "needs since beside it");

    struct sc_error fault;
    question->zone = zone_find(sc_read_text(reader, "time_zone", SC_OPTIONAL, NULL), &fault);
    if (!question->zone)
        sc_reader_refuse(reader, "time_zone", fault.code, "%s", fault.message);
}

bool question_read(struct sc_reader *reader, struct question *question)
{
    *question = (struct question){0};
    question->of =
        (enum sc_stats_of)sc_read_word(reader, "of", SC_OPTIONAL, &sc_stats_ofs, SC_OF_RUNS);
    read_time(reader, question);
    read_filters(reader, question);
    read_grouping(reader, question);
    question->metrics = words_of(reader, "metrics", read_list(reader, "metrics"), &sc_metrics);
    if (question->metrics == 0)
        question->metrics = (1U << SC_METRIC_HISTOGRAM) - 1;
    question->coarsest =
        (enum sc_tier)sc_read_word(reader, "coarsest_tier", SC_OPTIONAL, &sc_tiers, SC_TIER_HOUR);
    if (question->of == SC_OF_STEPS && question->coarsest == SC_TIER_RAW)
        sc_reader_refuse(reader, "coarsest_tier", SC_CODE_INVALID, "steps have no raw tier");
    return sc_reader_finish(reader);
}

static bool is_listed(word_list list, const char *value)
{
    return list && value && g_strv_contains(list, value);
}

bool question_admits(const struct question *question, const struct traits *traits)
{
    for (int i = 0; i < SC_DIMENSION_COUNT; i++) {
        if (question->only[i] && !is_listed(question->only[i], traits->of[i]))
            return false;
    }
    return !is_listed(question->excluded_reasons, traits->of[SC_BY_REASON]);
}
