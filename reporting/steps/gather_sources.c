#include "reporting/steps/gather_sources.h"

#include "reporting/steps/reusable.h"

struct gathering step_gathering(struct step *step)
{
    return (struct gathering){
        .sources_dir = step->reporting->sources_dir,
        .as_of = step->instance.as_of,
        .parameters = step->instance.parameters,
        .store = step->reporting->store,
        .wanted = step->wanted,
        .reuse = step_reuse(step),
    };
}

static bool gather_file(struct step *step, const struct source *source, struct gathered *gathered,
                        cJSON *input)
{
    struct gathering gathering = step_gathering(step);
    if (!source_gather(source, &gathering, gathered, &step->error))
        return false;
    g_autofree char *file = source_file_name(source->file, step->instance.as_of);
    sc_add_text(input, "file", file);
    if (source->wait_ns > 0 && gather_is_left_over(step, source, gathered->modified_ns))
        step_warn(step, "%s: no new file came within %s, so the one written on %s was read", file,
                  sc_duration_text(source->wait_ns).text,
                  report_date(&step->definition, gathered->modified_ns).text);
    return true;
}

static void account_for(const struct gathered *gathered, cJSON *input)
{
    sc_add_text(input, "sha256", gathered->file.key);
    if (gathered->wal.key[0])
        sc_add_text(input, "wal_sha256", gathered->wal.key);
    sc_add_integer(input, "bytes", gathered->file.bytes);
    sc_add_instant(input, "modified_at", gathered->modified_ns);
    gathered_add_counts(gathered, input);
}

bool gather_sources(struct step *step, const struct source *const *sources, size_t count,
                    struct gathered *gathered)
{
    cJSON *tables = cJSON_AddObjectToObject(step->result, "tables");
    cJSON *inputs = cJSON_AddArrayToObject(step->result, "inputs");
    if (!gather_await(step, sources, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        cJSON *input = sc_add_object_item(inputs);
        sc_add_text(input, "source", sources[i]->table);
        if (!(sources[i]->file ? gather_file : gather_report)(step, sources[i], &gathered[i],
                                                              input))
            return step->error.code == SC_CODE_CONFLICT && gather_wait_or_fail(step, sources[i]);
        if (gathered[i].warning[0])
            step_warn(step, "%s", gathered[i].warning);
        account_for(&gathered[i], input);
        sc_add_text(tables, sources[i]->table, gathered[i].artifact.key);
    }
    if (count > 0) {
        step->artifact_name = sources[0]->table;
        step->artifact = gathered[0].artifact;
    }
    return true;
}
