#include "proto/json.h"

#include <stdlib.h>

typedef bool comparison(struct sc_span a, struct sc_span b);
static bool equal(struct sc_span a, struct sc_span b, comparison *numbers_equal);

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

static bool objects_equal(struct sc_span a, struct sc_span b, comparison *numbers_equal)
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
           equal(a_members[i].value, b_members[i].value, numbers_equal))
        i++;
    free(a_members);
    return i == count;
}

static bool arrays_equal(struct sc_span a, struct sc_span b, comparison *numbers_equal)
{
    struct sc_json_walk a_walk = sc_json_walk(a), b_walk = sc_json_walk(b);
    while (sc_json_next(&a_walk)) {
        if (!sc_json_next(&b_walk) || !equal(a_walk.value, b_walk.value, numbers_equal))
            return false;
    }
    return !sc_json_next(&b_walk);
}

static bool equal(struct sc_span a, struct sc_span b, comparison *numbers_equal)
{
    if (sc_span_equal(a, b))
        return true;
    if (sc_json_kind(a) != sc_json_kind(b))
        return false;
    switch (sc_json_kind(a)) {
    case SC_JSON_OBJECT:
        return objects_equal(a, b, numbers_equal);
    case SC_JSON_ARRAY:
        return arrays_equal(a, b, numbers_equal);
    case SC_JSON_STRING:
        return sc_json_string_compare(a, b) == 0;
    case SC_JSON_NUMBER:
        return numbers_equal(a, b);
    default:
        return false;
    }
}

bool sc_json_equal(struct sc_span a, struct sc_span b)
{
    return equal(a, b, sc_span_equal);
}

/* 0.DIGITS times ten to the power. The digits have no zero at either end, but may hold the point.
 */
struct decimal {
    const char *first, *last; /* NULL for zero */
    int64_t power;
};

static struct decimal decimal_of(struct sc_span number)
{
    struct decimal decimal = {0};
    const char *at = number.text + (number.text[0] == '-'), *end = number.text + number.length;
    for (bool in_fraction = false; at < end && *at != 'e' && *at != 'E'; at++) {
        if (*at == '.') {
            in_fraction = true;
            continue;
        }
        if (*at != '0') {
            decimal.first = decimal.first ? decimal.first : at;
            decimal.last = at;
        }
        decimal.power += (decimal.first && !in_fraction) - (!decimal.first && in_fraction);
    }
    int64_t exponent = 0;
    const char *digits = at < end ? at + 1 + (at[1] == '+') : end;
    if (digits < end &&
        !sc_json_integer((struct sc_span){digits, (size_t)(end - digits)}, &exponent))
        exponent = *digits == '-' ? INT64_MIN : INT64_MAX;
    if (__builtin_add_overflow(decimal.power, exponent, &decimal.power))
        decimal.power = exponent;
    return decimal;
}

static bool values_equal(struct sc_span a_text, struct sc_span b_text)
{
    struct decimal a = decimal_of(a_text), b = decimal_of(b_text);
    if (!a.first || !b.first)
        return !a.first && !b.first;
    if (a.power != b.power || (a_text.text[0] == '-') != (b_text.text[0] == '-'))
        return false;
    for (; a.first <= a.last && b.first <= b.last; a.first++, b.first++) {
        a.first += *a.first == '.';
        b.first += *b.first == '.';
        if (*a.first != *b.first)
            return false;
    }
    return a.first > a.last && b.first > b.last;
}

bool sc_json_equivalent(struct sc_span a, struct sc_span b)
{
    return equal(a, b, values_equal);
}
