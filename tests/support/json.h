/* json.h: JSON in tests, written with ' for " so that it can be read. All text is kept (suite.h).
 */
#pragma once

#include "proto/json.h"
#include "tests/support/suite.h"

/* Formats, and then turns each ' into " and each ` into '. */
const char *json(const char *format, ...) SC_PRINTF(1, 2);

/* What a JSON Pointer finds, as written; NULL for nothing. Fails the test if `text` is no JSON. */
const char *json_at(const char *text, const char *pointer);

/* The same, but a string gives its text. */
const char *text_at(const char *text, const char *pointer);

/* Of the array or object there, which must exist. */
int count_at(const char *text, const char *pointer);

/* `expected` is spelled as for json(); the order of members is no difference. */
#define assert_json(text, pointer, expected)                                                       \
    assert_json_at(text, pointer, expected, __FILE__, __LINE__)
void assert_json_at(const char *text, const char *pointer, const char *expected, const char *file,
                    int line);
bool json_is(const char *text, const char *pointer, const char *expected);
