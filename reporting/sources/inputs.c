#include "reporting/sources/inputs.h"

#include "reporting/sources/scope.h"

const char *table_names_fault(const char *text)
{
    if (g_ascii_strncasecmp(text, "sqlite_", strlen("sqlite_")) == 0)
        return "must not have a name that begins with sqlite_";
    return sc_name_fault(text) ? "must have names of 1 to 64 of A-Z a-z 0-9 _ -" : NULL;
}

bool result_name_check(const char *name, struct sc_error *error)
{
    return (g_ascii_strcasecmp(name, LEFT_OUT_TABLE) != 0 &&
            g_ascii_strcasecmp(name, FINDINGS_TABLE) != 0) ||
           sc_fail(error, SC_CODE_INVALID,
                   "%s is the name of a table that tells of the report's input", name);
}

static const char *name_fault(const char *text)
{
    if (g_ascii_strcasecmp(text, TRADES_TABLE) == 0 ||
        g_ascii_strcasecmp(text, MARKET_DATA_TABLE) == 0)
        return "must not name trades or market_data, which are members of the definition itself";
    return table_names_fault(text);
}

static const struct source *read_further(const struct sc_reader *reader,
                                         const struct sc_json_walk *member,
                                         const struct source *const *earlier, size_t count)
{
    const char *name = sc_reader_text_of(reader, "sources", member->key, name_fault);
    for (size_t i = 0; name && i < count; i++) {
        if (g_ascii_strcasecmp(earlier[i]->table, name) == 0)
            sc_reader_refuse(reader, "sources", SC_CODE_INVALID,
                             "\"%s\" and \"%s\" are the same name in SQL", earlier[i]->table, name);
    }
    struct sc_reader within;
    sc_reader_enter(&within, reader, SC_NO_SPAN, "sources");
    return sc_reader_ok(reader) ? source_of(&within, name, member->value) : NULL;
}

const struct source *const *sources_read(struct sc_reader *reader, const struct source *trades,
                                         const struct source *market_data, size_t *count)
{
    const struct source **sources = allocate_or_abort(reader->arena, SOURCES_MAX * sizeof *sources);
    *count = 0;
    if (trades)
        sources[(*count)++] = trades;
    if (market_data)
        sources[(*count)++] = market_data;
    struct sc_span further = sc_read_value(reader, "sources", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!further.text)
        return sources;
    if (*count + sc_json_count(further) > SOURCES_MAX)
        sc_reader_refuse(reader, "sources", SC_CODE_TOO_LARGE,
                         "a report may have at most %d sources in all", SOURCES_MAX);
    for (struct sc_json_walk walk = sc_json_walk(further);
         sc_reader_ok(reader) && sc_json_next(&walk);) {
        sources[*count] = read_further(reader, &walk, sources, *count);
        *count += sources[*count] != NULL;
    }
    return sources;
}

static void refuse_member(const struct sc_reader *reader, const struct source *source,
                          const char *member, const char *message)
{
    g_autofree char *path = g_strdup_printf("%s%s.%s", name_fault(source->table) ? "" : "sources.",
                                            source->table, member);
    sc_reader_refuse(reader, path, SC_CODE_INVALID, "%s", message);
}

void sources_check(const struct sc_reader *reader, const struct source *const *sources,
                   size_t count, const char *report, const struct parameters *parameters)
{
    for (size_t i = 0; i < count && sc_reader_ok(reader); i++) {
        const struct source *source = sources[i];
        g_autofree char *scope = source->where ? scope_query(source) : NULL;
        struct sc_error fault;
        if (source->query && !sandbox_check(source->query, parameters, &fault))
            refuse_member(reader, source, "query", fault.message);
        if (scope && !sandbox_check(scope, parameters, &fault))
            refuse_member(reader, source, "where", fault.message);
        if (source->report && g_strcmp0(source->report, report) == 0)
            refuse_member(reader, source, "report",
                          "must be another report; this one's queries can read each other");
    }
}
