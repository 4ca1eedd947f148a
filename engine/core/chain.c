#include "engine/core/chain.h"

enum { KEY_BYTES_MAX = 1024 };

static struct sc_span value_in(struct sc_span request, const struct pointer *pointer)
{
    struct sc_span value = sc_json_follow(request, pointer->rest);
    return !value.text && pointer->optional ? SC_JSON_NULL_TEXT : value;
}

bool concurrency_key_of(const struct definition *definition, struct sc_span request, char **key,
                        struct sc_error *error)
{
    const struct pointer *pointer = definition->concurrency_key;
    *key = definition->concurrency_limit > 0 && !pointer ? g_strdup("") : NULL;
    if (!pointer)
        return true;
    SC_ARENA(arena);
    struct sc_span value = value_in(request, pointer);
    if (value.text && sc_json_kind(value) == SC_JSON_STRING)
        value = sc_span_of(sc_json_text(value, &arena));
    else if (value.text && sc_json_kind(value) > SC_JSON_STRING)
        value = SC_NO_SPAN;
    if (!value.text || value.length > KEY_BYTES_MAX)
        return sc_fail(error, SC_CODE_INVALID,
                       "request: %.200s is the concurrency key, and must be a number or text of at "
                       "most %d bytes",
                       pointer->text, KEY_BYTES_MAX);
    *key = g_strndup(value.text, value.length);
    return true;
}

/* A string selects by its text; a number, a boolean or null by its spelling. */
static bool selects(struct sc_span value, const struct branch *branch)
{
    if (sc_json_kind(value) == SC_JSON_STRING)
        return sc_json_string_is(value, branch->value);
    return sc_json_kind(value) < SC_JSON_STRING && sc_span_equal(value, sc_span_of(branch->value));
}

static void explain(const struct select *select, struct sc_span value, struct sc_error *error)
{
    g_autofree const char **cases = g_new(const char *, select->case_count);
    for (size_t i = 0; i < select->case_count; i++)
        cases[i] = select->cases[i].value;
    if (!value.text)
        value = SC_LITERAL("missing");
    value.length = MIN(value.length, 80);
    sc_error_set(error, SC_CODE_INVALID, "request: %.200s is %.*s, and must be %s",
                 select->pointer->text, SC_SPAN_ARGS(value),
                 sc_word_list(&(struct sc_vocabulary){cases, (int)select->case_count}).text);
}

static const struct branch *choose(const struct select *select, struct sc_span request,
                                   struct sc_error *error)
{
    struct sc_span value = value_in(request, select->pointer);
    for (size_t i = 0; value.text && i < select->case_count; i++) {
        if (selects(value, &select->cases[i]))
            return &select->cases[i];
    }
    explain(select, value, error);
    return NULL;
}

static bool is_taken(const struct branch *branch, const struct branch **chosen)
{
    return !branch || chosen[branch->select->index] == branch;
}

bool chain_build(struct chain *chain, const struct definition *definition, struct sc_span request,
                 struct sc_error *error)
{
    g_autofree const struct branch **chosen =
        g_new0(const struct branch *, definition->selects->len);
    for (unsigned i = 0; i < definition->selects->len; i++) {
        const struct select *select = definition->selects->pdata[i];
        if (!is_taken(select->within, chosen))
            continue;
        chosen[i] = choose(select, request, error);
        if (!chosen[i])
            return false;
    }
    *chain = (struct chain){g_new(const struct step *, definition->steps->len), 0};
    for (unsigned i = 0; i < definition->steps->len; i++) {
        const struct step *step = definition->steps->pdata[i];
        if (is_taken(step->within, chosen))
            chain->steps[chain->length++] = step;
    }
    return true;
}
