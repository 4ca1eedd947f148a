#include "proto/json.h"

#include <stdlib.h>

struct member {
    struct sc_span key, value;
};

static int by_key(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = sc_json_string_compare(a->key, b->key);
    /* Members that share a name keep their order, which decides what a reader sees. */
    return order != 0 ? order : (a->key.text > b->key.text) - (a->key.text < b->key.text);
}

static void sort_members(struct sc_span object, struct member *members)
{
    size_t count = 0;
    for (struct sc_json_walk walk = sc_json_walk(object); sc_json_next(&walk);)
        members[count++] = (struct member){walk.key, walk.value};
    qsort(members, count, sizeof *members, by_key);
}

static bool objects_equal(struct sc_span a, struct sc_span b)
{
    size_t count = sc_json_count(a);
    if (count != sc_json_count(b))
        return false;
    if (count == 0)
        return true;
    struct member *a_members = calloc(2 * count, sizeof *a_members);
    if (!a_members)
        return false;
    struct member *b_members = a_members + count;
    sort_members(a, a_members);
    sort_members(b, b_members);
    size_t i = 0;
    while (i < count && sc_json_string_compare(a_members[i].key, b_members[i].key) == 0 &&
           sc_json_equal(a_members[i].value, b_members[i].value))
        i++;
    free(a_members);
    return i == count;
}

static bool arrays_equal(struct sc_span a, struct sc_span b)
{
    struct sc_json_walk a_walk = sc_json_walk(a), b_walk = sc_json_walk(b);
    while (sc_json_next(&a_walk)) {
        if (!sc_json_next(&b_walk) || !sc_json_equal(a_walk.value, b_walk.value))
            return false;
    }
    return !sc_json_next(&b_walk);
}

bool sc_json_equal(struct sc_span a, struct sc_span b)
{
    if (sc_span_equal(a, b))
        return true;
    if (sc_json_kind(a) != sc_json_kind(b))
        return false;
    switch (sc_json_kind(a)) {
    case SC_JSON_OBJECT:
        return objects_equal(a, b);
    case SC_JSON_ARRAY:
        return arrays_equal(a, b);
    case SC_JSON_STRING:
        return sc_json_string_compare(a, b) == 0;
    default:
        return false;
    }
}
