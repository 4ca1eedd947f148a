/* collect_compute_results: loads the app's output into the instance's result tables. */
#include "reporting/results_noted.h"
#include "reporting/results_store.h"
#include "reporting/steps/batch_steps.h"
#include "reporting/steps/reusable.h"

enum { OUTPUT, RESULTS }; /* the artifacts of its account */

static bool record(struct step *step, struct db *db, void *stored)
{
    results_record(db, &step->instance, stored);
    return true;
}

static bool collect(struct step *step, const struct computed *computed,
                    struct stored_results *stored)
{
    struct compute_batch batch = step_batch(step);
    struct artifact joined;
    bool is_direct = computation_is_direct(batch.computation);
    if (!is_direct &&
        !batch_join(&batch, computed->prepared, computed->outputs, &joined, &step->error))
        return false;
    step_name_output(step, is_direct ? computed->outputs[0] : joined.key);
    g_autoptr(results_t) output =
        output_open(step->reporting->store, step->artifact.key, step->wanted, &step->error);
    if (!output || !results_store(step, output, stored))
        return false;
    g_autofree char *misfit =
        presentation_misfit(&step->definition.presentation, sc_span_of(stored->tables));
    if (misfit)
        step_warn(step, "%s", misfit);
    return true;
}

struct inputs {
    int64_t instance;
    GString *text;
};

static void add_noted(void *argument, struct db *db)
{
    const struct inputs *inputs = argument;
    g_autofree char *digest = results_noted_digest(db, inputs->instance);
    g_string_append(inputs->text, digest);
}

/* All that the results are made of, beside the definition. */
static bool list_inputs(struct step *step, const struct computed *computed, GString *text)
{
    for (const char *const *key = computed->outputs; *key; key++)
        g_string_append(text, *key);
    struct sc_span workunits = sc_json_member(computed->prepared, "workunits");
    const struct sc_span parts[] = {sc_json_member(computed->prepared, "tables"),
                                    sc_json_member(computed->prepared, "queries")};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append_len(g_string_append_c(text, ' '), parts[i].text, (gssize)parts[i].length);
    if (workunits.text && sc_json_kind(workunits) == SC_JSON_ARRAY) {
        for (struct sc_json_walk walk = sc_json_walk(workunits); sc_json_next(&walk);) {
            struct sc_span package = sc_json_member(walk.value, "package");
            g_string_append_len(text, package.text, (gssize)package.length);
        }
    }
    return step_call(step, add_noted, &(struct inputs){step->instance.serial, text});
}

static bool recall(struct step *step, const struct work *work, struct stored_results *stored)
{
    struct sc_span account = work_recall(work, "results");
    if (!account.text)
        return false;
    step_name_output(step, work_artifact(account, OUTPUT, &step->arena));
    g_strlcpy(stored->artifact.key, work_artifact(account, RESULTS, &step->arena),
              sizeof stored->artifact.key);
    stored->tables = sc_arena_copy(&step->arena, sc_json_member(account, "tables"));
    step_warn_again(step, account);
    return true;
}

static void keep(const struct step *step, const struct work *work,
                 const struct stored_results *stored)
{
    const char *keys[] = {[OUTPUT] = step->artifact.key, [RESULTS] = stored->artifact.key};
    cJSON *account = work_account(keys, G_N_ELEMENTS(keys));
    sc_add_json(account, "tables", sc_span_of(stored->tables));
    sc_add_text(account, "warning", step->warning);
    work_keep(work, account);
}

bool collect_compute_results(struct step *step)
{
    struct computed computed;
    g_autoptr(GString) inputs = g_string_new("");
    if (!step_read_outputs(step, &computed) || !list_inputs(step, &computed, inputs))
        return false;
    struct work work = step_work(step, "results", inputs->str);
    struct stored_results stored;
    if (!recall(step, &work, &stored)) {
        if (!collect(step, &computed, &stored))
            return false;
        keep(step, &work, &stored);
    }
    sc_add_text(step->result, "results", stored.artifact.key);
    return step_commit(step, record, &stored);
}
