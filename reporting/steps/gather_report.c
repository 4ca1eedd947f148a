/* A source that is a result table of another report, for the same as_of. */
#include "reporting/catalogue.h"
#include "reporting/results.h"
#include "reporting/sql/cells.h"
#include "reporting/steps/gather_sources.h"

struct search {
    struct step *step;
    const struct source *source;
    struct instance *upstream;
    int64_t ended_ns;
};

/* The source's `parameters`, with this instance's own value in place of each ":NAME". */
static struct sc_span parameters_asked(struct step *step, const struct source *source)
{
    if (!source->report_parameters.text)
        return SC_NO_SPAN;
    g_autoptr(GString) members = g_string_new("");
    for (struct sc_json_walk walk = sc_json_walk(source->report_parameters); sc_json_next(&walk);) {
        const char *text = sc_json_text(walk.value, &step->arena);
        struct sc_span own = text && *text == ':'
                                 ? sc_json_member(sc_span_of(step->instance.parameters), text + 1)
                                 : SC_NO_SPAN;
        struct sc_span value = own.text ? own : walk.value;
        g_string_append_printf(members, "%s%.*s:%.*s", members->len ? "," : "",
                               SC_SPAN_ARGS(walk.key), SC_SPAN_ARGS(value));
    }
    return sc_span_of(sc_arena_printf(&step->arena, "{%s}", members->str));
}

static void find(void *argument, struct db *db)
{
    struct search *search = argument;
    struct step *step = search->step;
    const char *name = search->source->report, *as_of = step->instance.as_of;
    struct settled_parameters settled;
    if (!catalogue_settle(db, name, parameters_asked(step, search->source), &step->arena, &settled,
                          &step->error)) {
        sc_error_set(&step->error, step->error.code, "the report %s: %s", name,
                     step->error.message);
    } else if (instance_find_current(db, name, settled.overrides, as_of, search->upstream)) {
        search->ended_ns = db_scalar(db, "SELECT ended_at FROM instances WHERE serial = ?",
                                     DB_INT(search->upstream->serial));
    } else {
        bool plain = g_str_equal(settled.overrides, NO_OVERRIDES);
        sc_error_set(&step->error, SC_CODE_NOT_FOUND,
                     "the report %s has no completed instance as of %s with %s; run it with "
                     "`engine-ctl report run %s --as-of %s`%s",
                     name, as_of, plain ? "its own parameters" : settled.overrides, name, as_of,
                     plain ? "" : " and --set");
    }
}

bool gather_find_report(struct step *step, const struct source *source, struct instance *upstream,
                        int64_t *ended_ns)
{
    struct search search = {step, source, .upstream = upstream};
    bool found = step_call(step, find, &search);
    *ended_ns = search.ended_ns;
    return found || sc_fail_within(&step->error, "%s", source->table);
}

/* Also tells which columns have text. */
static bool copy_rows(struct step *step, struct results *results, const struct result_table *table,
                      sqlite3 *db, bool *has_text)
{
    struct sc_error *error = &step->error;
    g_autoptr(sqlite3_stmt) insert =
        tables_add(db, table->name, table->columns, NULL, table->column_count, error);
    if (!insert || !tables_run(db, error, "BEGIN"))
        return false;
    while (results_next_row(results)) {
        for (size_t i = 0; i < table->column_count; i++) {
            struct db_value cell = results_value(results, i);
            has_text[i] |= cell.type == SQLITE_TEXT;
            cell_bind(insert, (int)i + 1, cell);
        }
        if (!tables_insert(insert, error) || !still_wanted(step->wanted, error))
            return false;
    }
    return results_finish(results, error) && tables_run(db, error, "COMMIT");
}

static bool declare_all(struct step *step, struct source *source, const struct result_table *table,
                        const bool *has_text)
{
    source->columns =
        allocate_or_abort(&step->arena, table->column_count * sizeof *source->columns);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!source_add_column(source, table->columns[i], has_text[i] ? COLUMN_TEXT : COLUMN_NUMBER,
                               &step->arena, &step->error))
            return sc_fail(&step->error, SC_CODE_INVALID, "%s; declare the source's \"columns\"",
                           step->error.message);
    }
    return true;
}

static bool fetch_table(void *context, struct source *source, sqlite3 *db, struct sc_error *error)
{
    const struct search *search = context;
    struct step *step = search->step;
    const struct instance *upstream = search->upstream;
    g_assert(error == &step->error);
    g_autoptr(results_t) results =
        results_open(step->reporting, upstream, step->wanted, &step->error);
    const struct result_table *table =
        results ? results_table(results, source->report_table, &step->error) : NULL;
    if (!table)
        return false;
    g_autofree bool *has_text = g_new0(bool, table->column_count);
    return copy_rows(step, results, table, db, has_text) &&
           (source->column_count > 0 || declare_all(step, source, table, has_text));
}

bool gather_report(struct step *step, const struct source *source, struct gathered *gathered,
                   cJSON *input)
{
    struct instance upstream;
    int64_t ended_ns;
    if (!gather_find_report(step, source, &upstream, &ended_ns))
        return false;
    struct gathering gathering = step_gathering(step);
    g_autofree char *origin = source_origin(source, gathering.as_of);
    struct upstream_table table = {upstream.results[0] ? upstream.results : upstream.id,
                                   fetch_table, &(struct search){step, .upstream = &upstream}};
    if (!source_gather_table(source, &table, &gathering, gathered, &step->error))
        return false;

    gathered->file = gathered->artifact;
    gathered->modified_ns = ended_ns;
    sc_add_text(input, "report", source->report);
    sc_add_text(input, "report_instance_id", upstream.id);
    sc_add_text(input, "table", source->report_table);
    if (upstream.state == SC_REPORT_COMPLETED_WITH_WARNINGS)
        step_warn(step, "%s: it comes from the instance %s, which completed with warnings", origin,
                  upstream.id);
    return true;
}
