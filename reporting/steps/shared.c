#include "reporting/steps/shared.h"

#include "reporting/results.h"

void step_offer_package(struct step *step, const struct source *const *tables, size_t table_count)
{
    struct compute_command workunit = {
        .package = step->artifact.key,
        .as_of = step->instance.as_of,
        .computation = step->definition.computation,
        .tables = tables,
        .table_count = table_count,
    };
    step->artifact_name = "package";
    sc_add_text(step->result, "package", step->artifact.key);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(step->result, "workunits"),
                         compute_command_json(&workunit));
}

bool step_take_output(struct step *step)
{
    struct sc_span outputs = sc_read_value(&step->input, "outputs", SC_REQUIRED, SC_JSON_ARRAY);
    if (!sc_reader_finish(&step->input))
        return false;
    const char *key = sc_json_text(sc_json_follow(outputs, "/0/output"), &step->arena);
    if (sc_json_count(outputs) != 1 || !key || artifact_key_fault(key))
        return sc_reader_refuse(&step->input, "outputs", SC_CODE_INVALID,
                                "must be one compute node's answer, which has an artifact's key as "
                                "its \"output\"");
    step->artifact_name = OUTPUT_ARTIFACT;
    g_strlcpy(step->artifact.key, key, sizeof step->artifact.key);
    sc_add_text(step->result, "output", key);
    return true;
}

bool step_check_artifact(struct step *step, const char *key)
{
    g_autofree char *path = artifact_fetch(step->reporting->store, key, &step->error);
    return path != NULL;
}
