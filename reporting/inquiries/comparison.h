/* comparison.h: the rows of one table in two instances, matched by key. Each side is sorted once,
 * on disk if it is large, and the two are then read side by side. */
#pragma once

#include "reporting/inquiries/inquiries.h"

enum side { FROM, TO, SIDES };

/* The schemas under which the two files of results are attached. */
extern const char *const side_names[SIDES];

struct comparison {
    sqlite3 *db;
    struct sandbox *sandbox;
    const char *as_of[SIDES];
    double tolerance;   /* numbers that differ by no more are equal */
    int64_t listed_max; /* changes of one table that go to the spool */
    struct spool *spool;
};

/* Adds to `summary` the key, the columns that came and went, and the counts of rows. `key` is an
 * array of columns' names; if it is absent, the fewest leading columns that tell the rows apart
 * serve, those with fractions coming last. */
SC_MUST_CHECK bool compare_table(const struct comparison *comparison, const char *table,
                                 struct sc_span key, cJSON *summary, struct sc_error *error);
