#include "tools/common/json.h"

#include <math.h>

bool is_given(struct sc_span value)
{
    return value.text && sc_json_kind(value) != SC_JSON_NULL;
}

double number_in(struct sc_span value, const char *pointer)
{
    SC_ARENA(arena);
    struct sc_span number = sc_json_follow(value, pointer);
    if (!number.text || sc_json_kind(number) != SC_JSON_NUMBER)
        return NAN;
    return g_ascii_strtod(sc_arena_copy(&arena, number), NULL);
}

bool is_true_in(struct sc_span value, const char *pointer)
{
    return sc_span_equal(sc_json_follow(value, pointer), SC_LITERAL("true"));
}

struct sc_span array_in(struct sc_span value, const char *pointer)
{
    struct sc_span array = sc_json_follow(value, pointer);
    return array.text && sc_json_kind(array) == SC_JSON_ARRAY ? array : SC_LITERAL("[]");
}

cJSON *body_with(const char *name, const char *text)
{
    cJSON *body = cJSON_CreateObject();
    sc_add_text(body, name, text);
    return body;
}

cJSON *object_from(struct sc_span object)
{
    SC_ARENA(arena);
    cJSON *copy = cJSON_CreateObject();
    for (struct sc_json_walk member = sc_json_walk(object); sc_json_next(&member);)
        sc_add_json(copy, sc_json_text(member.key, &arena), member.value);
    return copy;
}

struct sc_span json_of(cJSON *value, struct sc_arena *arena)
{
    g_autofree char *text = sc_json_finish(value);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return sc_span_of(sc_arena_copy(arena, sc_span_of(valid)));
}
