/* error.h: an expected failure, as the wire carries it: a code and a message for a person.
 *
 * A function that can fail takes a `struct sc_error *` last and returns false or NULL. */
#pragma once

#include <stdbool.h>

#define SC_MUST_CHECK __attribute__((warn_unused_result))
#define SC_PRINTF(string, first) __attribute__((format(printf, string, first)))

enum sc_code {
    SC_CODE_NONE,
    SC_CODE_INVALID,
    SC_CODE_NOT_FOUND,
    SC_CODE_CONFLICT,
    SC_CODE_TOO_LARGE,
    SC_CODE_UNAVAILABLE,
};

struct sc_error {
    enum sc_code code;
    char message[1024]; /* valid UTF-8, cut to fit */
};

/* Replaces *error; the arguments may point into it. */
void sc_error_set(struct sc_error *error, enum sc_code code, const char *format, ...)
    SC_PRINTF(3, 4);

/* Puts "CONTEXT: " before the message. */
void sc_error_prefix(struct sc_error *error, const char *format, ...) SC_PRINTF(2, 3);

/* For `return sc_fail(error, code, format, ...)`. Macros, so that analysers see the false. */
#define sc_fail(...) (sc_error_set(__VA_ARGS__), false)
#define sc_fail_within(...) (sc_error_prefix(__VA_ARGS__), false)
