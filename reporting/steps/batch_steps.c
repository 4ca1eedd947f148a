#include "reporting/steps/batch_steps.h"

#include "reporting/results.h"
#include "reporting/steps/reusable.h"

static void warn(void *step, const char *message)
{
    step_warn(step, "%s", message);
}

struct compute_batch step_batch(struct step *step)
{
    return (struct compute_batch){
        .computation = &step->definition.computation,
        .bindings = {step->instance.as_of, step->instance.parameters},
        .is_substituted = step->definition.prepared_input != NULL,
        .store = step->reporting->store,
        .sources_dir = step->reporting->sources_dir,
        .wanted = step->wanted,
        .reuse = step_reuse(step),
        .arena = &step->arena,
        .result = step->result,
        .warn = warn,
        .context = step,
    };
}

/* Their keys, up to a NULL; or NULL after refusing one. */
static const char **read_outputs(struct step *step, struct sc_span answers)
{
    size_t count = sc_json_count(answers), taken = 0;
    const char **keys = allocate_or_abort(&step->arena, (count + 1) * sizeof *keys);
    for (struct sc_json_walk walk = sc_json_walk(answers); sc_json_next(&walk); taken++) {
        keys[taken] = sc_json_text(sc_json_member(walk.value, "output"), &step->arena);
        if (!keys[taken] || artifact_key_fault(keys[taken]))
            break;
        if (!step_check_artifact(step, keys[taken]))
            return NULL;
    }
    if (count > 0 && taken == count)
        return keys;
    sc_reader_refuse(
        &step->input, "outputs", SC_CODE_INVALID,
        "must be compute nodes' answers, each with an artifact's key as its \"output\"");
    return NULL;
}

bool step_read_outputs(struct step *step, struct computed *computed)
{
    struct sc_span answers = sc_read_value(&step->input, "outputs", SC_REQUIRED, SC_JSON_ARRAY);
    computed->prepared = sc_read_value(&step->input, "prepared", SC_OPTIONAL, SC_JSON_OBJECT);
    const char **keys = sc_reader_finish(&step->input) ? read_outputs(step, answers) : NULL;
    if (!keys)
        return false;
    computed->outputs = keys;
    struct compute_batch batch = step_batch(step);
    batch_keep_outputs(&batch, computed->prepared, answers);
    if (!computation_is_direct(&step->definition.computation))
        cJSON_AddItemToObject(step->result, "outputs",
                              cJSON_CreateStringArray(keys, (int)sc_json_count(answers)));
    return true;
}

void step_name_output(struct step *step, const char *key)
{
    step->artifact_name = OUTPUT_ARTIFACT;
    g_strlcpy(step->artifact.key, key, sizeof step->artifact.key);
    sc_add_text(step->result, "output", key);
}
