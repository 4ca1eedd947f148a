#include "reporting/compute/computation.h"

#include "reporting/sources/inputs.h"
#include "reporting/sql/sandbox.h"

bool app_is_sql(const char *app)
{
    return g_strcmp0(app, SQL_APP) == 0;
}

bool computation_is_direct(const struct computation *computation)
{
    return app_is_sql(computation->app) && computation->split.workunits == 0;
}

const struct source *computation_source(const struct computation *computation, const char *name)
{
    for (size_t i = 0; i < computation->source_count; i++) {
        if (g_strcmp0(computation->sources[i]->table, name) == 0)
            return computation->sources[i];
    }
    return NULL;
}

static struct split read_split(struct sc_reader *parent)
{
    struct sc_span object = sc_read_value(parent, "split", SC_OPTIONAL, SC_JSON_OBJECT);
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, object, "split");
    struct split split = {(int)sc_read_integer(&reader, "workunits", 1, WORKUNITS_MAX, 0), NULL};
    split.by = sc_read_text(&reader, "by", SC_OPTIONAL, NULL);
    if (sc_reader_finish(&reader) && object.text && split.workunits == 0)
        sc_reader_refuse(&reader, "workunits", SC_CODE_INVALID, "is required");
    return split;
}

/* ---- ORE ---- */

static const char **read_texts(struct sc_reader *reader, const char *member, sc_text_check *check)
{
    struct sc_span array = sc_read_value(reader, member, SC_OPTIONAL, SC_JSON_ARRAY);
    if (!array.text)
        return NULL;
    const char **texts =
        allocate_or_abort(reader->arena, (sc_json_count(array) + 1) * sizeof *texts);
    const char **next = texts;
    for (struct sc_json_walk walk = sc_json_walk(array); sc_json_next(&walk);)
        *next++ = sc_reader_text_of(reader, member, walk.value, check);
    return texts;
}

static const char *output_fault(const char *text)
{
    return g_str_has_suffix(text, ".csv") && !strchr(text, '/')
               ? NULL
               : "must be the names of CSV files in Output/, such as \"xva.csv\"";
}

/* The parameter that a source's file goes to without being asked; NULL for none. */
static const char *natural_parameter(const struct source *source)
{
    if (g_str_equal(source->table, TRADES_TABLE))
        return "portfolioFile";
    if (source->format == SOURCE_ORE_FIXINGS)
        return "fixingDataFile";
    bool is_market =
        source->format == SOURCE_ORE_MARKET || g_str_equal(source->table, MARKET_DATA_TABLE);
    return is_market ? "marketDataFile" : NULL;
}

static bool is_fed(const struct ore_settings *ore, const struct source *source)
{
    for (size_t i = 0; i < ore->feed_count; i++) {
        if (ore->feeds[i].source == source)
            return true;
    }
    return false;
}

static void read_feeds(struct sc_reader *reader, struct computation *computation)
{
    struct ore_settings *ore = &computation->ore;
    struct sc_span files = sc_read_value(reader, "files", SC_OPTIONAL, SC_JSON_OBJECT);
    files = files.text ? files : SC_LITERAL("{}");
    ore->feeds = allocate_or_abort(
        reader->arena, (sc_json_count(files) + computation->source_count + 1) * sizeof *ore->feeds);
    for (struct sc_json_walk walk = sc_json_walk(files); sc_json_next(&walk);) {
        const char *parameter = sc_reader_text_of(reader, "files", walk.key, sc_name_fault);
        const char *name = sc_reader_text_of(reader, "files", walk.value, NULL);
        const struct source *source = computation_source(computation, name);
        if (!source || g_str_equal(name, TRADES_TABLE) ||
            g_strcmp0(parameter, "portfolioFile") == 0)
            sc_reader_refuse(reader, "files", SC_CODE_INVALID,
                             "must name sources of the report, other than the trades, which are "
                             "always the portfolioFile");
        ore->feeds[ore->feed_count++] = (struct ore_feed){parameter, source};
    }
    for (size_t i = 0; sc_reader_ok(reader) && i < computation->source_count; i++) {
        const struct source *source = computation->sources[i];
        if (source && natural_parameter(source) && !is_fed(ore, source))
            ore->feeds[ore->feed_count++] = (struct ore_feed){natural_parameter(source), source};
    }
}

static void read_ore(struct sc_reader *parent, struct computation *computation)
{
    struct sc_span object = sc_read_value(parent, "ore", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!object.text)
        return;
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, object, "ore");
    struct ore_settings *ore = &computation->ore;
    ore->template = sc_read_text(&reader, "template", SC_REQUIRED, source_file_fault);
    ore->analytics = read_texts(&reader, "analytics", sc_name_fault);
    ore->outputs = read_texts(&reader, "outputs", output_fault);
    read_feeds(&reader, computation);
    if (sc_reader_finish(&reader) && app_is_sql(computation->app))
        sc_reader_refuse(&reader, NULL, SC_CODE_INVALID,
                         "needs an \"app\" that is the name of ORE on the compute nodes, not sql");
}

/* ---- Queries ---- */

static void check_query(const struct sc_reader *reader, const struct computation *computation,
                        const struct query *query)
{
    g_autofree char *path = g_strconcat("queries.", query->name, NULL);
    struct sc_error fault;
    if (query->sql && !sandbox_check(query->sql, &computation->parameters, &fault))
        sc_reader_refuse(reader, path, fault.code, "%s", fault.message);
    else if (query->per_workunit && !app_is_sql(computation->app))
        sc_reader_refuse(reader, path, SC_CODE_INVALID,
                         "can be per_workunit only with the sql app");
    else if (query->per_workunit && query > computation->queries.each && !query[-1].per_workunit)
        sc_reader_refuse(reader, path, SC_CODE_INVALID,
                         "is per_workunit, so it runs first, and must be written before \"%s\"",
                         query[-1].name);
}

static void check_queries(const struct sc_reader *reader, const struct computation *computation)
{
    struct queries queries = computation->queries;
    bool keeps = false;
    for (size_t i = 0; sc_reader_ok(reader) && i < queries.count; i++) {
        check_query(reader, computation, &queries.each[i]);
        keeps |= queries.each[i].keep;
    }
    if (!app_is_sql(computation->app) || queries.count == 0)
        return;
    if (!keeps)
        sc_reader_refuse(reader, "queries", SC_CODE_INVALID, "must have one that is kept");
    if (computation->split.workunits > 0 && !queries.each[0].per_workunit)
        sc_reader_refuse(reader, "split", SC_CODE_INVALID,
                         "divides only the queries that state \"per_workunit\": true, and there is "
                         "none; any other query sees all the trades, so that its totals are right");
    if (computation->split.workunits == 0 && queries.each[0].per_workunit)
        sc_reader_refuse(reader, "split", SC_CODE_INVALID,
                         "is required, since the query \"%s\" is per_workunit",
                         queries.each[0].name);
}

struct computation computation_read(struct sc_reader *reader, struct parameters parameters,
                                    const struct source *const *sources, size_t source_count)
{
    struct computation computation = {
        .app = sc_read_text(reader, "app", SC_REQUIRED, sc_name_fault),
        .parameters = parameters,
        .sources = sources,
        .source_count = sc_reader_ok(reader) ? source_count : 0,
    };
    computation.queries =
        queries_read(reader, app_is_sql(computation.app) ? SC_REQUIRED : SC_OPTIONAL);
    computation.split = read_split(reader);
    read_ore(reader, &computation);
    check_queries(reader, &computation);
    return computation;
}
