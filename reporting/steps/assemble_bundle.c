/* assemble_bundle: writes the one row that says which input the instance computes on. The result is
 * {bundle_id, tables: {NAME: ARTIFACT_KEY}}. */
#include "reporting/steps/shared.h"

enum { BUNDLE_ID_LENGTH = 32 };

static const char *key_of(const cJSON *tables, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(tables, name));
}

static bool write_bundle(struct step *step, struct db *db, void *id)
{
    const cJSON *tables = cJSON_GetObjectItemCaseSensitive(step->result, "tables");
    g_autofree char *text = cJSON_PrintUnformatted(tables);
    db_run(db, "INSERT INTO bundles (instance, id, tables) VALUES (?, ?, ?)",
           DB_INT(step->instance.serial), DB_TEXT((const char *)id), DB_TEXT(text));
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
    for (size_t i = 0; i < step->definition.source_count; i++) {
        if (!add_table(step, gathered, step->definition.sources[i]->table, tables))
            return false;
    }
    sc_add_text(step->result, TRADES_TABLE, key_of(tables, TRADES_TABLE));
    sc_add_text(step->result, MARKET_DATA_TABLE, key_of(tables, MARKET_DATA_TABLE));
    return step_commit(step, write_bundle, id);
}
