#include "engine/core/definition.h"

#include "engine/core/definition_step.h"
#include "engine/core/memory.h"
#include "proto/bounds.h"
#include "proto/times.h"

enum { CONCURRENCY_MAX = 1000000 };

enum on_failure { COMPENSATE, STOP };
static const char *const on_failure_words[] = {[COMPENSATE] = "compensate", [STOP] = "stop"};
static const struct sc_vocabulary on_failures = SC_VOCABULARY(on_failure_words);

static void read_steps(struct definition *definition, const struct sc_reader *parent,
                       const char *member, struct sc_span list, const struct branch *within);

static void read_cases(struct definition *definition, const struct sc_reader *reader,
                       struct sc_span cases, struct select *select)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (struct sc_json_walk walk = sc_json_walk(cases); sc_json_next(&walk);) {
        const char *value = sc_reader_text_of(reader, "cases", walk.key, NULL);
        if (!value || !sc_reader_ok(reader))
            return;
        g_autofree char *member = g_strconcat("cases.", value, NULL);
        if (!g_hash_table_add(seen, (char *)value))
            sc_reader_refuse(reader, member, SC_CODE_INVALID, "is given twice");
        struct branch *branch = &select->cases[select->case_count++];
        *branch = (struct branch){select, value};
        read_steps(definition, reader, member, walk.value, branch);
    }
}

static void read_select(struct definition *definition, struct sc_reader *reader,
                        const struct branch *within)
{
    const char *text = sc_read_text(reader, "select", SC_REQUIRED, NULL);
    struct sc_span cases = sc_read_value(reader, "cases", SC_REQUIRED, SC_JSON_OBJECT);
    if (!sc_reader_finish(reader))
        return;
    const struct pointer *pointer = pointer_parse(text, reader, "select");
    if (pointer && pointer->root != POINTER_REQUEST)
        sc_reader_refuse(reader, "select", SC_CODE_INVALID,
                         "must point into $/request, because a chain is chosen at the start");
    size_t count = sc_json_count(cases);
    if (count == 0)
        sc_reader_refuse(reader, "cases", SC_CODE_INVALID, "must have at least one case");

    struct select *select =
        arena_new(reader->arena, sizeof *select + count * sizeof *select->cases);
    *select = (struct select){definition->selects->len, within, pointer, 0};
    g_ptr_array_add(definition->selects, select);
    read_cases(definition, reader, cases, select);
}

static void read_steps(struct definition *definition, const struct sc_reader *parent,
                       const char *member, struct sc_span list, const struct branch *within)
{
    if (sc_json_kind(list) != SC_JSON_ARRAY) {
        sc_reader_refuse(parent, member, SC_CODE_INVALID, "must be an array of steps");
        return;
    }
    struct sc_json_walk walk = sc_json_walk(list);
    for (size_t i = 0; sc_reader_ok(parent) && sc_json_next(&walk); i++) {
        struct sc_reader reader;
        sc_reader_enter(&reader, parent, walk.value, "%s[%zu]", member, i);
        if (definition->steps->len + definition->selects->len == SC_STEPS_MAX)
            sc_reader_refuse(&reader, NULL, SC_CODE_TOO_LARGE,
                             "a definition may have %d steps and selects in all", SC_STEPS_MAX);
        else if (sc_json_member(walk.value, "select").text ||
                 sc_json_member(walk.value, "cases").text)
            read_select(definition, &reader, within);
        else
            g_ptr_array_add(definition->steps, read_step(&reader, within));
    }
}

static void read_concurrency(struct definition *definition, struct sc_reader *parent)
{
    struct sc_span object = sc_read_value(parent, "concurrency", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!object.text)
        return;
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, object, "concurrency");
    definition->concurrency_limit = sc_read_integer(&reader, "limit", 1, CONCURRENCY_MAX, 0);
    const struct pointer *key = read_pointer(&reader, "key", SC_OPTIONAL);
    if (sc_reader_finish(&reader) && definition->concurrency_limit == 0)
        sc_reader_refuse(&reader, "limit", SC_CODE_INVALID, "is required");
    if (key && key->root != POINTER_REQUEST)
        sc_reader_refuse(&reader, "key", SC_CODE_INVALID, "must point into $/request");
    definition->concurrency_key = key;
}

static bool read_definition(struct definition *definition, struct sc_error *error)
{
    struct sc_reader reader;
    sc_reader_open(&reader, definition->text, &definition->arena, error);
    definition->type = sc_read_text(&reader, "type", SC_REQUIRED, sc_name_fault);
    definition->owner = sc_read_text(&reader, "owner", SC_OPTIONAL, sc_id_fault);
    definition->stops_on_failure =
        sc_read_word(&reader, "on_failure", SC_OPTIONAL, &on_failures, COMPENSATE) == STOP;
    definition->terminal_compensation = read_compensation(&reader, "terminal_compensation", NULL);
    definition->deadline_ns = sc_read_duration(&reader, "deadline", SC_MILLISECOND, 0);
    read_concurrency(definition, &reader);
    sc_read_text(&reader, "$schema", SC_OPTIONAL, NULL); /* for editors */
    struct sc_span steps = sc_read_value(&reader, "steps", SC_REQUIRED, SC_JSON_ARRAY);
    if (!sc_reader_finish(&reader))
        return false;
    read_steps(definition, &reader, "steps", steps, NULL);
    if (definition->steps->len == 0)
        sc_reader_refuse(&reader, "steps", SC_CODE_INVALID, "must have at least one step");
    return sc_reader_ok(&reader) &&
           sc_json_validate(&definition->text, SC_MESSAGE_DEPTH_MAX, error);
}

struct definition *definition_parse(struct sc_span text, struct sc_error *error)
{
    struct definition *definition = g_new0(struct definition, 1);
    definition->steps = g_ptr_array_new();
    definition->selects = g_ptr_array_new();
    char *copy = arena_new(&definition->arena, text.length + 1);
    definition->text = (struct sc_span){memcpy(copy, text.text, text.length), text.length};
    if (read_definition(definition, error) && definition_check(definition, error))
        return definition;
    definition_free(definition);
    return NULL;
}

void definition_free(struct definition *definition)
{
    if (!definition)
        return;
    g_ptr_array_unref(definition->steps);
    g_ptr_array_unref(definition->selects);
    sc_arena_release(&definition->arena);
    g_free(definition);
}
