/* assemble_bundle: checks the input, and writes the one row that says which input the instance
 * computes on. The result is {bundle_id, tables: {NAME: ARTIFACT_KEY}}. */
#include "reporting/steps/gather_findings.h"
#include "reporting/steps/step.h"

enum { BUNDLE_ID_LENGTH = 32 };

static const char *text_in(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
}

/* Each source finds the current instance by itself, and a rerun can complete between two. */
static bool check_no_mixture(struct step *step, struct db *db)
{
    g_auto(db_rows) mixed =
        db_query(db,
                 "SELECT definition FROM instance_inputs"
                 " JOIN instances ON id = input ->> 'report_instance_id' WHERE instance = ?"
                 " GROUP BY definition, overrides HAVING count(DISTINCT id) > 1",
                 DB_INT(step->instance.serial));
    return !db_next(&mixed) ||
           sc_fail(&step->error, SC_CODE_CONFLICT,
                   "the report %s ran again between the reading of two of its tables, which may "
                   "not agree; rerun this report",
                   db_text(&mixed, 0));
}

static bool write_bundle(struct step *step, struct db *db, void *findings)
{
    if (!check_no_mixture(step, db))
        return false;
    const cJSON *tables = cJSON_GetObjectItemCaseSensitive(step->result, "tables");
    g_autofree char *text = cJSON_PrintUnformatted(tables);
    findings_write(findings, db);
    db_run(db, "INSERT INTO bundles VALUES (?, ?, ?, ?, ?)", DB_INT(step->instance.serial),
           DB_TEXT(text_in(step->result, "bundle_id")), DB_TEXT(text),
           DB_TEXT(text_in(tables, TRADES_TABLE)), DB_TEXT(text_in(tables, MARKET_DATA_TABLE)));
    return true;
}

/* `gathered` is an array of the gathering steps' tables. */
static bool add_table(struct step *step, struct sc_span gathered, const char *name, cJSON *tables)
{
    struct sc_span value = SC_NO_SPAN;
    for (struct sc_json_walk walk = sc_json_walk(gathered); !value.text && sc_json_next(&walk);)
        value = sc_json_member(walk.value, name);
    const char *key = sc_json_text(value, &step->arena);
    if (!key)
        return sc_reader_refuse(&step->input, "gathered", SC_CODE_INVALID, "has no table %s", name);
    sc_add_text(tables, name, key);
    return step_check_artifact(step, key);
}

bool assemble_bundle(struct step *step)
{
    struct sc_span gathered = sc_read_value(&step->input, "gathered", SC_REQUIRED, SC_JSON_ARRAY);
    if (!sc_reader_finish(&step->input))
        return false;
    g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, step->id, -1);
    id[BUNDLE_ID_LENGTH] = '\0';
    sc_add_text(step->result, "bundle_id", id);
    cJSON *tables = cJSON_AddObjectToObject(step->result, "tables");
    const char *keys[SOURCES_MAX];
    for (size_t i = 0; i < step->definition.source_count; i++) {
        const char *name = step->definition.sources[i]->table;
        if (!add_table(step, gathered, name, tables))
            return false;
        keys[i] = text_in(tables, name);
    }
    g_autoptr(findings_t) findings = findings_gather(step, keys);
    if (findings && findings_pass(findings, &step->error))
        return step_commit(step, write_bundle, findings);
    /* The rows that failed the report are those that people most want to see. */
    step->is_early = findings && !service_call(step->reporting->service, findings_write, findings);
    return false;
}
