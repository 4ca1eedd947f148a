/* question.h: a request for statistics, read and checked. doc/statistics.org has its members. */
#pragma once

#include <glib.h>

#include "engine/analytics/fact.h"
#include "proto/reader.h"

/* Values of one dimension, ending in NULL. A fact that has no value is in no such list. */
typedef const char *const *word_list;

struct question {
    enum sc_stats_of of;
    int64_t since_ns, until_ns; /* TIME_FIRST and TIME_LAST where there is no bound */
    int64_t every_ns;           /* 0 for one bucket */
    GTimeZone *zone;            /* whose midnights the buckets are counted from */

    unsigned grouped;                   /* a bit for each enum sc_dimension */
    word_list only[SC_DIMENSION_COUNT]; /* NULL lets all through */
    word_list excluded_reasons;         /* may be NULL */
    const char *label;                  /* the name that SC_BY_LABEL is about, or NULL */

    unsigned metrics; /* a bit for each enum sc_metric */
    enum sc_tier coarsest;
};

/* Reads and finishes the reader's object, whose arena owns the question's text. */
SC_MUST_CHECK bool question_read(struct sc_reader *reader, struct question *question);

bool question_admits(const struct question *question, const struct traits *traits);

static inline bool has_bit(unsigned bits, int bit)
{
    return bits >> bit & 1;
}
