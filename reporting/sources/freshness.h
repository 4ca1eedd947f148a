/* freshness.h: how near to the report's date the dates in a gathered table come. */
#pragma once

#include "reporting/sources/gathered.h"
#include "reporting/sources/source.h"

/* Each is YYYY-MM-DD, or "" if there is none. */
struct freshness {
    char newest[11];   /* that is not after as_of */
    char earliest[11]; /* that is */
};

/* Nothing can have been observed after `horizon`. A column with mostly such dates holds maturities
 * or the like, which say nothing of the data's age, and does not count. */
SC_MUST_CHECK bool freshness_of(const struct source *source, const struct gathered *gathered,
                                const struct gathering *gathering, const char *horizon,
                                struct freshness *freshness, struct sc_error *error);
