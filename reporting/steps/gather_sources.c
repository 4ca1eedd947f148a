#include "reporting/steps/gather_sources.h"

static void add_input(const struct step *step, const struct source *source,
                      const struct gathered *gathered, cJSON *input)
{
    g_autofree char *file = source_file_name(source->file, step->instance.as_of);
    sc_add_text(input, "source", source->table);
    sc_add_text(input, "file", file);
    sc_add_text(input, "sha256", gathered->sha256);
    sc_add_integer(input, "bytes", gathered->bytes);
    sc_add_instant(input, "modified_at", gathered->modified_ns);
    sc_add_integer(input, "rows", gathered->rows);
    sc_add_integer(input, "left_out", gathered->left_out);
}

bool gather_sources(struct step *step, const struct source *const *sources, size_t count,
                    struct gathered *gathered)
{
    cJSON *tables = cJSON_AddObjectToObject(step->result, "tables");
    cJSON *inputs = cJSON_AddArrayToObject(step->result, "inputs");
    struct gathering gathering = {
        .sources_dir = step->reporting->sources_dir,
        .as_of = step->instance.as_of,
        .store = step->reporting->store,
        .wanted = step->wanted,
    };
    for (size_t i = 0; i < count; i++) {
        if (!source_gather(sources[i], &gathering, &gathered[i], &step->error))
            return false;
        if (gathered[i].warning[0])
            step_warn(step, "%s", gathered[i].warning);
        sc_add_text(tables, sources[i]->table, gathered[i].artifact.key);
        add_input(step, sources[i], &gathered[i], sc_add_object_item(inputs));
    }
    if (count > 0) {
        step->artifact_name = sources[0]->table;
        step->artifact = gathered[0].artifact;
    }
    return true;
}
