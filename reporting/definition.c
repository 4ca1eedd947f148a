#include "reporting/definition.h"

#include "engine/runtime/zone.h"

/* Each phase is executed, or else replaced in its own way. */
static const char *const pre_processing_words[] = {[false] = "execute", [true] = "substitute"};
static const char *const post_processing_words[] = {[false] = "execute", [true] = "ignore"};
const struct sc_vocabulary pre_processings = SC_VOCABULARY(pre_processing_words);
const struct sc_vocabulary post_processings = SC_VOCABULARY(post_processing_words);

static void read_run(struct sc_reader *parent, struct report_definition *definition)
{
    struct sc_reader run;
    sc_reader_enter(&run, parent, sc_read_value(parent, "run", SC_OPTIONAL, SC_JSON_OBJECT), "run");
    bool substitutes = sc_read_word(&run, "pre_processing", SC_OPTIONAL, &pre_processings, false);
    definition->ignores_results =
        sc_read_word(&run, "post_processing", SC_OPTIONAL, &post_processings, false);
    definition->prepared_input = sc_read_text(
        &run, "prepared_input", substitutes ? SC_REQUIRED : SC_OPTIONAL, source_file_fault);
    if (sc_reader_finish(&run) && definition->prepared_input && !substitutes)
        sc_reader_refuse(&run, "prepared_input", SC_CODE_INVALID,
                         "is read only with \"pre_processing\": \"substitute\"; state that, or "
                         "leave this out");
}

static void read_schedule(struct sc_reader *parent, struct report_definition *definition)
{
    struct sc_span object = sc_read_value(parent, "schedule", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!object.text)
        return;
    struct sc_reader schedule;
    sc_reader_enter(&schedule, parent, object, "schedule");
    definition->schedule = schedule_read(&schedule);
    sc_reader_finish(&schedule);
}

static void check_query_names(const struct sc_reader *reader, const struct computation *computation)
{
    for (size_t i = 0; i < computation->queries.count; i++) {
        struct sc_error fault;
        if (!result_name_check(computation->queries.each[i].name, &fault))
            sc_reader_refuse(reader, "queries", fault.code, "%s", fault.message);
    }
}

bool report_definition_read(struct sc_reader *reader, struct report_definition *definition)
{
    *definition = (struct report_definition){0};
    definition->name = sc_read_text(reader, "name", SC_REQUIRED, sc_name_fault);
    sc_read_text(reader, "$schema", SC_OPTIONAL, NULL); /* for editors */
    read_run(reader, definition);
    definition->parameters = parameters_read(reader);
    definition->trades =
        source_read(reader, "trades", definition->prepared_input ? SC_OPTIONAL : SC_REQUIRED);
    definition->market_data = source_read(reader, "market_data", SC_OPTIONAL);
    definition->sources = sources_read(reader, definition->trades, definition->market_data,
                                       &definition->source_count);
    sources_check(reader, definition->sources, definition->source_count, definition->name,
                  &definition->parameters);
    definition->checks = checks_read(reader, &definition->parameters);
    definition->computation = computation_read(reader, definition->parameters, definition->sources,
                                               definition->source_count);
    check_query_names(reader, &definition->computation);
    definition->presentation = presentation_read(reader);
    definition->targets = targets_read(reader);
    if (definition->targets.count > 0 && definition->ignores_results)
        sc_reader_refuse(reader, "deliver", SC_CODE_INVALID,
                         "with \"post_processing\": \"ignore\" there are no results to deliver");
    read_schedule(reader, definition);
    definition->policy = (enum sc_report_policy)sc_read_word(
        reader, "concurrency_policy", SC_OPTIONAL, &sc_report_policies, SC_REPORT_POLICY_QUEUE);
    return sc_reader_finish(reader);
}

bool report_definition_parse(const char *text, struct sc_arena *arena,
                             struct report_definition *definition, struct sc_error *error)
{
    struct sc_reader reader;
    sc_reader_open(&reader, sc_span_of(text), arena, error);
    return report_definition_read(&reader, definition);
}

struct sc_time_text report_date(const struct report_definition *definition, int64_t instant_ns)
{
    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    struct sc_error none; /* the zone was found when the definition was read, and is kept */
    const char *zone = definition->schedule.time_zone;
    return zone_date_text(zone ? zone_find(zone, &none) : local, instant_ns);
}

/* Of two values that are equal but for the order of their members. */
static bool in_same_order(struct sc_span a, struct sc_span b)
{
    if (!a.text || sc_json_kind(a) != SC_JSON_OBJECT)
        return true;
    struct sc_json_walk left = sc_json_walk(a), right = sc_json_walk(b);
    while (sc_json_next(&left) && sc_json_next(&right)) {
        if (sc_json_string_compare(left.key, right.key) != 0)
            return false;
    }
    return true;
}

bool report_definitions_equal(struct sc_span a, struct sc_span b)
{
    /* Queries run, `select *` gives columns, and a page shows tables in the order written. */
    static const char *const ordered[] = {"/queries", "/trades/columns", "/market_data/columns",
                                          "/presentation/tables"};
    bool equal = sc_json_equal(a, b);
    for (size_t i = 0; equal && i < G_N_ELEMENTS(ordered); i++)
        equal = in_same_order(sc_json_follow(a, ordered[i]), sc_json_follow(b, ordered[i]));
    struct sc_span sources = sc_json_member(a, "sources");
    if (!equal || !sources.text || sc_json_kind(sources) != SC_JSON_OBJECT)
        return equal;
    struct sc_span others = sc_json_member(b, "sources");
    equal = in_same_order(sources, others);
    for (struct sc_json_walk left = sc_json_walk(sources), right = sc_json_walk(others);
         equal && sc_json_next(&left) && sc_json_next(&right);)
        equal = in_same_order(sc_json_member(left.value, "columns"),
                              sc_json_member(right.value, "columns"));
    return equal;
}
