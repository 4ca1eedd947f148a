/* A workflow's definition, and the chain that a request picks from it. Input: the definition, a
 * form feed, and the request. */
#include "engine/core/chain.h"
#include "proto/bounds.h"
#include "tests/fuzz/fuzz.h"

static void check_policy(const struct policy *policy)
{
    if (!policy || !policy->subject)
        return;
    insist(!sc_command_subject_fault(policy->subject));
    insist(policy->deadline_ns > 0 && policy->heartbeat_ns >= 0 && policy->attempts >= 1);
    insist(policy->backoff_ns >= 0 && policy->max_backoff_ns >= 0);
}

/* With any values in place of its pointers, an input is JSON. */
static void check_input(const struct input_template *input)
{
    g_autoptr(GString) filled = g_string_new("");
    for (size_t i = 0; i < input->count; i++) {
        const struct piece *piece = &input->pieces[i];
        g_string_append_len(filled, piece->text.text, (gssize)piece->text.length);
        g_string_append(filled, piece->pointer ? "0" : "");
        insist(!piece->pointer || sc_json_pointer_valid(piece->pointer->rest));
    }
    struct sc_error error;
    insist(sc_json_validate(&(struct sc_span){filled->str, filled->len}, SC_PAYLOAD_DEPTH_MAX,
                            &error));
}

static void check_step(const struct step *step)
{
    insist(!sc_name_fault(step->name) && !sc_name_fault(step->result));
    insist((step->kind == STEP_COMMAND) == (step->command.subject != NULL));
    insist(!step->for_each || step->parallel >= 1);
    check_policy(&step->command);
    check_policy(step->compensation);
    if (step->input)
        check_input(step->input);
}

static void check_chain(const struct definition *definition, struct sc_span request)
{
    struct sc_error error;
    g_autofree char *key = NULL;
    struct chain chain;
    if (!sc_payload_validate(&request, &error) ||
        !concurrency_key_of(definition, request, &key, &error) ||
        !chain_build(&chain, definition, request, &error)) {
        insist_explains(&error);
        return;
    }
    insist((key != NULL) == (definition->concurrency_limit > 0));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < chain.length; i++)
        insist(g_hash_table_add(names, (char *)chain.steps[i]->name));
    g_free(chain.steps);
}

void fuzz(struct sc_span input)
{
    struct sc_error error;
    struct definition *definition = definition_parse(take_until(&input, "\f"), &error);
    if (!definition) {
        insist_explains(&error);
        return;
    }
    insist(!sc_name_fault(definition->type) && definition->steps->len <= SC_STEPS_MAX);
    check_policy(definition->terminal_compensation);
    for (unsigned i = 0; i < definition->steps->len; i++)
        check_step(definition->steps->pdata[i]);
    check_chain(definition, input.length > 0 ? input : SC_LITERAL("{}"));

    /* What is stored is read again after every start. */
    struct definition *stored = definition_parse(definition->text, &error);
    insist(stored && stored->steps->len == definition->steps->len);
    definition_free(stored);
    definition_free(definition);
}
