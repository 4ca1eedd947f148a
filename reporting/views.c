#include "reporting/views.h"

#include "engine/runtime/page.h"
#include "reporting/deliver/deliveries.h"

#define SELECT_SUMMARY                                                                             \
    "SELECT serial, id, definition, version, as_of, state, trigger_run, prepared_input,"           \
    " ignores_results, failure_step, failure_reason, failure_message, created_at, started_at,"     \
    " ended_at, parameters, rerun_of,"                                                             \
    " (SELECT json_group_array(key) FROM json_each(overrides)),"                                   \
    " (SELECT id FROM instances WHERE rerun_of = shown.id AND succeeded ORDER BY serial DESC),"    \
    " (SELECT 1 FROM current_instances WHERE serial = shown.serial) FROM instances AS shown"
enum {
    SERIAL,
    ID,
    DEFINITION,
    VERSION,
    AS_OF,
    STATE,
    TRIGGER_RUN,
    PREPARED_INPUT,
    IGNORES_RESULTS,
    FAILURE_STEP,
    FAILURE_REASON,
    FAILURE_MESSAGE,
    CREATED_AT,
    STARTED_AT,
    ENDED_AT,
    PARAMETERS,
    RERUN_OF,
    OVERRIDDEN,
    SUPERSEDED_BY,
    IS_CURRENT,
};

static db_rows summary_row(struct db *db, const struct instance *instance)
{
    return db_query(db, SELECT_SUMMARY " WHERE serial = ?", DB_INT(instance->serial));
}

static cJSON *failure_of(const db_rows *row)
{
    if (!db_text(row, FAILURE_REASON))
        return cJSON_CreateNull();
    cJSON *failure = cJSON_CreateObject();
    sc_add_text(failure, "step", db_text(row, FAILURE_STEP));
    sc_add_text(failure, "reason", db_text(row, FAILURE_REASON));
    sc_add_text(failure, "message", db_text(row, FAILURE_MESSAGE));
    return failure;
}

static cJSON *outcome_of(const db_rows *row)
{
    cJSON *outcome = cJSON_CreateObject();
    sc_add_text(outcome, "report_instance_id", db_text(row, ID));
    sc_add_text(outcome, "definition", db_text(row, DEFINITION));
    sc_add_text(outcome, "as_of", db_text(row, AS_OF));
    sc_add_text(outcome, "state", db_text(row, STATE));
    cJSON_AddItemToObject(outcome, "failure", failure_of(row));
    return outcome;
}

static cJSON *summary_of(const db_rows *row)
{
    cJSON *summary = outcome_of(row);
    sc_add_integer(summary, "version", db_int(row, VERSION));
    sc_add_json(summary, "parameters", db_span(row, PARAMETERS));
    sc_add_json(summary, "overridden", db_span(row, OVERRIDDEN));
    cJSON_AddBoolToObject(summary, "current", db_int(row, IS_CURRENT) != 0);
    sc_add_text(summary, "rerun_of", db_text(row, RERUN_OF));
    sc_add_text(summary, "superseded_by", db_text(row, SUPERSEDED_BY));
    sc_add_text(summary, "trigger_run", db_text(row, TRIGGER_RUN));
    sc_add_text(summary, "instance_id", db_int(row, STARTED_AT) != 0 ? db_text(row, ID) : NULL);
    cJSON *substituted = cJSON_AddArrayToObject(summary, "substituted");
    if (db_int(row, PREPARED_INPUT))
        cJSON_AddItemToArray(substituted, cJSON_CreateString("pre_processing"));
    if (db_int(row, IGNORES_RESULTS))
        cJSON_AddItemToArray(substituted, cJSON_CreateString("post_processing"));
    sc_add_instant(summary, "created_at", db_int(row, CREATED_AT));
    sc_add_instant(summary, "started_at", db_int(row, STARTED_AT));
    sc_add_instant(summary, "ended_at", db_int(row, ENDED_AT));
    return summary;
}

cJSON *view_outcome(struct db *db, const struct instance *instance)
{
    g_auto(db_rows) row = summary_row(db, instance);
    return db_next(&row) ? outcome_of(&row) : cJSON_CreateNull();
}

char *view_warnings(struct db *db, const struct instance *instance)
{
    g_auto(db_rows) row =
        db_query(db, "SELECT group_concat(warning, '; ') FROM finished_steps WHERE instance = ?",
                 DB_INT(instance->serial));
    return db_next(&row) ? g_strdup(db_text(&row, 0)) : NULL;
}

/* ---- One instance ---- */

/* What its steps produced. Each query takes the instance and gives JSON, or no row for null. */
static const struct {
    const char *member, *query;
} products[] = {
    {"warnings", "SELECT json_group_array(json_object('step', name, 'message', warning)) FROM"
                 " (SELECT * FROM finished_steps WHERE instance = ? AND warning NOT NULL"
                 " ORDER BY serial)"},
    {"waiting_for",
     "SELECT iif(state = 'running', waiting_for, '[]') FROM instances WHERE serial = ?"},
    {"inputs", "SELECT json_group_array(json(input)) FROM"
               " (SELECT * FROM instance_inputs WHERE instance = ? ORDER BY step, position)"},
    {"reused", "SELECT json_group_array(json(value)) FROM (SELECT value FROM finished_steps,"
               " json_each(result, '$.reused') WHERE instance = ? ORDER BY serial, key)"},
    {"bundle", "SELECT json_object('bundle_id', id, 'trades', trades, 'market_data', market_data,"
               " 'tables', json(tables)) FROM bundles WHERE instance = ?"},
    {"artifacts", "SELECT json_group_array("
                  " json_object('step', name, 'name', artifact_name, 'key', artifact_key)) FROM"
                  " (SELECT * FROM finished_steps WHERE instance = ? AND artifact_key NOT NULL"
                  " ORDER BY serial)"},
    {"tables", "SELECT json_group_array("
               " json_object('name', name, 'rows', row_count, 'columns', json(columns))) FROM"
               " (SELECT * FROM result_tables WHERE instance = ? ORDER BY position)"},
};

static void add_steps(cJSON *whole, struct db *db, const struct instance *instance)
{
    cJSON *steps = cJSON_AddArrayToObject(whole, "steps");
    g_auto(db_rows) rows = db_query(
        db, "SELECT name, finished_at FROM finished_steps WHERE instance = ? ORDER BY serial",
        DB_INT(instance->serial));
    while (db_next(&rows)) {
        cJSON *step = sc_add_object_item(steps);
        sc_add_text(step, "name", db_text(&rows, 0));
        sc_add_instant(step, "ended_at", db_int(&rows, 1));
        cJSON_AddBoolToObject(step, "reused", db_int(&rows, 1) == 0);
    }
}

cJSON *view_summary(struct db *db, const struct instance *instance)
{
    g_auto(db_rows) row = summary_row(db, instance);
    return db_next(&row) ? summary_of(&row) : cJSON_CreateObject();
}

cJSON *view_instance(struct db *db, const struct instance *instance)
{
    cJSON *whole = view_summary(db, instance);
    sc_add_text(whole, "results", instance->results[0] ? instance->results : NULL);
    add_steps(whole, db, instance);
    for (size_t i = 0; i < G_N_ELEMENTS(products); i++) {
        g_auto(db_rows) product = db_query(db, products[i].query, DB_INT(instance->serial));
        sc_add_json(whole, products[i].member,
                    db_next(&product) ? db_span(&product, 0) : SC_NO_SPAN);
    }
    return whole;
}

bool views_get(void *context G_GNUC_UNUSED, struct request *request)
{
    const char *id = sc_read_text(&request->reader, "report_instance_id", SC_REQUIRED, sc_id_fault);
    struct instance instance;
    if (!sc_reader_finish(&request->reader) ||
        !instance_get(request->db, id, &instance, &request->error))
        return false;
    cJSON *whole = view_instance(request->db, &instance);
    cJSON_AddItemToObject(whole, "deliveries", deliveries_view(request->db, &instance));
    cJSON_AddItemToObject(request->answer, "instance", whole);
    return true;
}

/* ---- The list ---- */

struct filter {
    const char *definition, *state, *as_of;
    int64_t since_ns, until_ns;
    bool current;
};

static struct filter read_filter(struct sc_reader *reader)
{
    struct filter filter;
    filter.definition = sc_read_text(reader, "definition", SC_OPTIONAL, sc_name_fault);
    int state = sc_read_word(reader, "state", SC_OPTIONAL, &sc_report_states, -1);
    filter.state = state < 0 ? NULL : sc_word(&sc_report_states, state);
    filter.as_of = sc_read_text(reader, "as_of", SC_OPTIONAL, as_of_fault);
    filter.since_ns = sc_read_instant(reader, "since", INT64_MIN);
    filter.until_ns = sc_read_instant(reader, "until", INT64_MAX);
    filter.current = sc_read_boolean(reader, "current", false);
    return filter;
}

/* Only a condition that is stated outright lets SQLite use its index. */
static db_rows find_matches(struct db *db, const struct filter *filter, int64_t before_serial)
{
    g_autofree char *query = g_strconcat(
        SELECT_SUMMARY " WHERE TRUE", filter->definition ? " AND definition = ?1" : "",
        filter->state ? " AND state = ?2" : "", filter->as_of ? " AND as_of = ?3" : "",
        filter->current
            ? " AND overrides = '" NO_OVERRIDES
              "' AND EXISTS (SELECT 1 FROM current_instances WHERE serial = shown.serial)"
            : "",
        " AND created_at >= ?4 AND created_at < ?5 AND serial < ?6 ORDER BY serial DESC", NULL);
    return db_query(db, query, DB_TEXT(filter->definition), DB_TEXT(filter->state),
                    DB_TEXT(filter->as_of), DB_INT(filter->since_ns), DB_INT(filter->until_ns),
                    DB_INT(before_serial));
}

bool views_list(void *context G_GNUC_UNUSED, struct request *request)
{
    struct filter filter = read_filter(&request->reader);
    struct page page = page_open(request, "instances");
    if (!sc_reader_finish(&request->reader))
        return false;
    int64_t before = INT64_MAX;
    if (page.cursor && !g_ascii_string_to_signed(page.cursor, 10, 0, INT64_MAX, &before, NULL))
        return page_refuse_cursor(&page);
    g_auto(db_rows) rows = find_matches(request->db, &filter, before);
    while (db_next(&rows) && page_add(&page, summary_of(&rows), db_text(&rows, SERIAL)))
        continue;
    return true;
}
