#include "engine/core/definition.h"

#include "engine/core/memory.h"
#include "proto/bounds.h"
#include "proto/times.h"

enum { PARALLEL_DEFAULT = 64, ATTEMPTS_MAX = 1000000, UNTIL_THE_DEADLINE = INT32_MAX };

enum on_failure { COMPENSATE, STOP };
static const char *const on_failure_words[] = {[COMPENSATE] = "compensate", [STOP] = "stop"};
static const struct sc_vocabulary on_failures = SC_VOCABULARY(on_failure_words);

static void read_steps(struct definition *definition, const struct sc_reader *parent,
                       const char *member, struct sc_span list, const struct branch *within);

static struct policy read_policy(struct sc_reader *reader, int default_attempts)
{
    struct policy policy;
    policy.subject = sc_read_text(reader, "subject", SC_REQUIRED, sc_command_subject_fault);
    policy.deadline_ns = sc_read_duration(reader, "deadline", SC_MILLISECOND, 10 * SC_MINUTE);
    policy.heartbeat_ns = sc_read_duration(reader, "heartbeat", SC_MILLISECOND, 0);

    struct sc_reader retry;
    sc_reader_enter(&retry, reader, sc_read_value(reader, "retry", SC_OPTIONAL, SC_JSON_OBJECT),
                    "retry");
    policy.attempts = (int)sc_read_integer(&retry, "attempts", 1, ATTEMPTS_MAX, default_attempts);
    policy.backoff_ns = sc_read_duration(&retry, "backoff", 0, SC_SECOND);
    policy.max_backoff_ns =
        sc_read_duration(&retry, "max_backoff", 0, MAX(SC_MINUTE, policy.backoff_ns));
    sc_reader_finish(&retry);
    return policy;
}

/* `if_warned` is NULL where that member has no meaning. */
static const struct policy *read_compensation(struct sc_reader *parent, const char *member,
                                              bool *if_warned)
{
    struct sc_span object = sc_read_value(parent, member, SC_OPTIONAL, SC_JSON_OBJECT);
    if (!object.text)
        return NULL;
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, object, "%s", member);
    struct policy *policy = arena_new(reader.arena, sizeof *policy);
    *policy = read_policy(&reader, UNTIL_THE_DEADLINE);
    if (if_warned)
        *if_warned = sc_read_boolean(&reader, "if_warned", false);
    sc_reader_finish(&reader);
    return policy;
}

static const struct pointer *read_pointer(struct sc_reader *reader, const char *member)
{
    const char *text = sc_read_text(reader, member, SC_OPTIONAL, NULL);
    return text ? pointer_parse(text, reader, member) : NULL;
}

static void read_for_each(struct sc_reader *reader, struct step *step)
{
    step->for_each = read_pointer(reader, "for_each");
    int64_t parallel = sc_read_integer(reader, "parallel", 1, SC_ITEMS_MAX, -1);
    int64_t tolerate = sc_read_integer(reader, "tolerate", 0, SC_ITEMS_MAX, -1);
    if (!step->for_each && (parallel >= 0 || tolerate >= 0))
        sc_reader_refuse(reader, parallel >= 0 ? "parallel" : "tolerate", SC_CODE_INVALID,
                         "has a meaning only beside for_each");
    step->parallel = parallel >= 0 ? (size_t)parallel : PARALLEL_DEFAULT;
    step->tolerate = tolerate >= 0 ? (size_t)tolerate : 0;
}

static void read_step(struct definition *definition, struct sc_reader *reader,
                      const struct branch *within)
{
    struct step *step = arena_new(reader->arena, sizeof *step);
    step->path = reader->path;
    step->within = within;
    step->name = sc_read_text(reader, "name", SC_REQUIRED, sc_name_fault);
    const char *result = sc_read_text(reader, "result", SC_OPTIONAL, sc_name_fault);
    step->result = result ? result : step->name;
    step->command = read_policy(reader, 1);
    step->compensation = read_compensation(reader, "compensation", &step->undo_if_warned);
    read_for_each(reader, step);

    struct sc_span input = sc_read_payload(reader, "input");
    if (!input.text && step->for_each)
        input = SC_LITERAL("\"$/item\"");
    if (input.text)
        step->input = template_parse(input, reader, "input");
    sc_reader_finish(reader);
    g_ptr_array_add(definition->steps, step);
}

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
            read_step(definition, &reader, within);
    }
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
