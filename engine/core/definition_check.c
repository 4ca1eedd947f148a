#include "engine/core/definition.h"

/* No request takes both cases: they differ, in one select or in two on the same pointer. */
static bool cases_exclude(const struct branch *a, const struct branch *b)
{
    return strcmp(a->select->pointer->rest, b->select->pointer->rest) == 0 &&
           strcmp(a->value, b->value) != 0;
}

static bool can_share_a_chain(const struct step *first, const struct step *second)
{
    for (const struct branch *a = first->within; a; a = a->select->within) {
        for (const struct branch *b = second->within; b; b = b->select->within) {
            if (cases_exclude(a, b))
                return false;
        }
    }
    return true;
}

/* `earlier` maps a name to the list of the steps before this one that have it. */
static const struct step *find_earlier(GHashTable *earlier, const char *name,
                                       const struct step *step)
{
    const GPtrArray *candidates = g_hash_table_lookup(earlier, name);
    for (unsigned i = 0; candidates && i < candidates->len; i++) {
        if (can_share_a_chain(candidates->pdata[i], step))
            return candidates->pdata[i];
    }
    return NULL;
}

static void remember(GHashTable *earlier, const char *name, const struct step *step)
{
    GPtrArray *steps = g_hash_table_lookup(earlier, name);
    if (!steps) {
        steps = g_ptr_array_new();
        g_hash_table_insert(earlier, (char *)name, steps);
    }
    g_ptr_array_add(steps, (void *)step);
}

static GHashTable *earlier_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static bool check_pointer(const struct step *step, const char *member,
                          const struct pointer *pointer, GHashTable *results,
                          struct sc_error *error)
{
    if (!pointer)
        return true;
    bool in_item = pointer->root == POINTER_ITEM || pointer->root == POINTER_INDEX;
    if (pointer == step->for_each && !pointer_is_into_run(pointer))
        return sc_fail(error, SC_CODE_INVALID,
                       "%s.%s: \"%.200s\" must point to an array in the request or in a result",
                       step->path, member, pointer->text);
    if (step->when && pointer == step->when->pointer && !pointer_is_into_run(pointer))
        return sc_fail(error, SC_CODE_INVALID,
                       "%s.%s: \"%.200s\" must point into the request or into a result", step->path,
                       member, pointer->text);
    if (in_item && !step->for_each)
        return sc_fail(error, SC_CODE_INVALID,
                       "%s.%s: \"%.200s\" has a meaning only beside for_each", step->path, member,
                       pointer->text);
    if (pointer->root == POINTER_RESULT && !find_earlier(results, pointer->result, step))
        return sc_fail(error, SC_CODE_INVALID,
                       "%s.%s: \"%.200s\" needs the result \"%.80s\", which no step before \"%s\" "
                       "can produce",
                       step->path, member, pointer->text, pointer->result, step->name);
    return true;
}

static bool check_pointers(const struct step *step, GHashTable *results, struct sc_error *error)
{
    for (size_t i = 0; step->input && i < step->input->count; i++) {
        if (!check_pointer(step, "input", step->input->pieces[i].pointer, results, error))
            return false;
    }
    return check_pointer(step, "for_each", step->for_each, results, error) &&
           (!step->when ||
            check_pointer(step, "when.pointer", step->when->pointer, results, error));
}

bool definition_check(const struct definition *definition, struct sc_error *error)
{
    g_autoptr(GHashTable) names = earlier_new();
    g_autoptr(GHashTable) results = earlier_new();
    for (unsigned i = 0; i < definition->steps->len; i++) {
        const struct step *step = definition->steps->pdata[i];
        const struct step *namesake = find_earlier(names, step->name, step);
        if (namesake)
            return sc_fail(error, SC_CODE_INVALID,
                           "%s.name: \"%s\" is also the name of %s, and one chain can hold both",
                           step->path, step->name, namesake->path);
        if (step->kind == STEP_WORKFLOW && strcmp(step->target, definition->type) == 0)
            return sc_fail(error, SC_CODE_INVALID, "%s.workflow: %s would start itself, in a cycle",
                           step->path, definition->type);
        if (!check_pointers(step, results, error))
            return false;
        remember(names, step->name, step);
        remember(results, step->result, step);
    }
    return true;
}
