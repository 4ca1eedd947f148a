/* targets.h: where a definition wants its results delivered, and in which formats. */
#pragma once

#include "proto/reader.h"

enum { TARGETS_MAX = 8 };

/* It has a folder, a subject or both. */
struct target {
    const char *folder; /* below the deliveries folder; "." for that folder itself */
    const char *subject;
    unsigned formats; /* FORMAT_BIT()s, at least one */
};

struct targets {
    struct target each[TARGETS_MAX];
    size_t count;
};

/* Reads the member `deliver` of a definition. The reader's arena owns the text. */
struct targets targets_read(struct sc_reader *definition);

/* The folder that one delivery fills: FOLDER/REPORT_DATE, and then a digest of `overrides` unless
 * there are none. No target's folder can lie within it. The caller frees the text. */
char *target_place(const char *folder, const char *report, const char *as_of,
                   const char *overrides);
