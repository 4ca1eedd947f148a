/* parameters.h: the values that a report's SQL names as :NAME. A definition declares them, and a
 * trigger may give them. One with no default must be given.
 *
 *     "parameters": {"confidence": {"type": "number", "default": 0.99},
 *                    "book": {"type": "text", "description": "The book to report on"}}
 */
#pragma once

#include "proto/reader.h"
#include "reporting/artifacts/tables.h"

enum { PARAMETERS_MAX = 32, PARAMETER_BYTES_MAX = 1024 };

enum parameter_type { PARAMETER_TEXT, PARAMETER_NUMBER, PARAMETER_DATE };

struct parameter {
    const char *name;
    enum parameter_type type;
    const char *fallback; /* as JSON; NULL if a value is required */
};

struct parameters {
    struct parameter *each; /* in the order declared */
    size_t count;
};

/* Reads the optional member `parameters`. The reader's arena owns the result. */
struct parameters parameters_read(struct sc_reader *reader);

/* Checks an object of values, which may be absent, and gives the object that has one for every
 * parameter, as JSON that the arena owns. A number may come as a string, and text as a number, as
 * they do from a command line. */
const char *parameters_complete(const struct parameters *declared, struct sc_span given,
                                struct sc_arena *arena, struct sc_error *error);

/* What one instance's SQL can name. */
struct bindings {
    const char *as_of;
    const char *parameters; /* from parameters_complete(); NULL for none */
};

/* Fails if the statement names anything else. A number is bound as a real, so that `:shift / 100`
 * is never a division of integers. */
SC_MUST_CHECK bool bindings_apply(struct bindings bindings, sqlite3_stmt *statement,
                                  struct sc_error *error);

/* The same check before there are values. */
SC_MUST_CHECK bool parameters_cover(const struct parameters *declared, sqlite3_stmt *statement,
                                    struct sc_error *error);
