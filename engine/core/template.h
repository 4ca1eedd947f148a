/* template.h: pointers into a run, and JSON that holds them. Everything is allocated in the
 * reader's arena, and faults go to the reader under the name `member`. */
#pragma once

#include "proto/reader.h"

enum pointer_root {
    POINTER_REQUEST,
    POINTER_RESULT,      /* $/results/NAME */
    POINTER_ALL_RESULTS, /* $/results */
    POINTER_ITEM,
    POINTER_INDEX,
};

struct pointer {
    const char *text; /* as written, for messages */
    bool optional;    /* gives null where nothing is there */
    enum pointer_root root;
    const char *result; /* for POINTER_RESULT */
    const char *rest;   /* a JSON Pointer from the root on */
};

static inline bool pointer_is_into_run(const struct pointer *pointer)
{
    return pointer->root == POINTER_REQUEST || pointer->root == POINTER_RESULT;
}

/* NULL for a fault. */
struct pointer *pointer_parse(const char *text, const struct sc_reader *reader, const char *member);

/* JSON text cut at its pointers: each piece is text, then a pointer unless that is NULL. */
struct piece {
    struct sc_span text;
    const struct pointer *pointer;
};

struct input_template {
    size_t count;
    struct piece pieces[];
};

/* The pieces point into `json`. */
struct input_template *template_parse(struct sc_span json, const struct sc_reader *reader,
                                      const char *member);
