/* json.h: JSON as spans of text, so that a payload is never re-spelled.
 *
 * sc_json_validate() is the gate: every other function takes only what it has passed, or parts
 * of that. Nothing here recurses further than the depth that it allowed. */
#pragma once

#include <stdint.h>

#include "proto/arena.h"
#include "proto/error.h"
#include "proto/span.h"

#define SC_JSON_NULL_TEXT SC_LITERAL("null")

enum sc_json_kind {
    SC_JSON_NULL,
    SC_JSON_BOOLEAN,
    SC_JSON_NUMBER,
    SC_JSON_STRING,
    SC_JSON_ARRAY,
    SC_JSON_OBJECT,
};

/* Takes exactly RFC 8259 in UTF-8, and narrows *text to the value without the space around it.
 * Fails with `too_large` past `depth_max` levels, and otherwise with `invalid` and a position. */
SC_MUST_CHECK bool sc_json_validate(struct sc_span *text, int depth_max, struct sc_error *error);

/* The same, under the limits of a payload. */
SC_MUST_CHECK bool sc_payload_validate(struct sc_span *text, struct sc_error *error);

enum sc_json_kind sc_json_kind(struct sc_span value);

/* for (struct sc_json_walk walk = sc_json_walk(container); sc_json_next(&walk);) */
struct sc_json_walk {
    struct sc_span key; /* a string with its quotes; absent in an array */
    struct sc_span value;
    const char *at, *end;
    bool in_object;
};
struct sc_json_walk sc_json_walk(struct sc_span array_or_object);
bool sc_json_next(struct sc_json_walk *walk);
size_t sc_json_count(struct sc_span array_or_object);

/* The first member of that name; absent if there is none, or if `value` is no object. */
struct sc_span sc_json_member(struct sc_span value, const char *name);

/* RFC 6901. Following gives the absent span where nothing is there. */
bool sc_json_pointer_valid(const char *pointer);
struct sc_span sc_json_follow(struct sc_span value, const char *pointer);

/* These take a string with its quotes, and see through its escapes. */
bool sc_json_string_is(struct sc_span string, const char *text);
int sc_json_string_compare(struct sc_span a, struct sc_span b);

/* The text of a string, owned by the arena. NULL if `value` is absent or no string, if C cannot
 * hold it (a NUL, half a surrogate pair), or if memory ran out. */
char *sc_json_text(struct sc_span value, struct sc_arena *arena);

/* False unless `value` is a number with neither fraction nor exponent that fits. */
bool sc_json_integer(struct sc_span value, int64_t *integer);

/* The integer that a JSON Pointer finds, or else 0. */
int64_t sc_json_integer_at(struct sc_span value, const char *pointer);

/* The RFC 3339 instant that it finds, or else 0. */
int64_t sc_json_instant_at(struct sc_span value, const char *pointer);

/* White space, escapes and the order of members are no difference; the digits of a number are.
 * Answers false if memory runs out. */
bool sc_json_equal(struct sc_span a, struct sc_span b);

/* The same, but numbers count by their exact value: 1.0 is 1, and so is 10e-1. */
bool sc_json_equivalent(struct sc_span a, struct sc_span b);
