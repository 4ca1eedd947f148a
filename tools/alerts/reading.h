/* reading.h: what one evaluation found of a rule's signal. */
#pragma once

#include "tools/alerts/rule.h"

#define GROUP_OF_ALL "{}"

enum verdict {
    VERDICT_FINE,
    VERDICT_BREACHED,
    VERDICT_UNKNOWN, /* too little happened to tell */
    VERDICT_PASSED,  /* the question is no longer asked */
};

struct sample {
    const char *group; /* a JSON object */
    enum verdict verdict;
    double value;        /* NAN for none */
    int64_t count;       /* of the runs or steps behind a rate or a duration */
    const char *detail;  /* may be NULL */
    bool may_be_a_fluke; /* it is fine, but ends an alert only if the next one is fine too */
};

struct reading {
    int64_t tick_ns;
    struct sc_error fault; /* if it has a code, the rest says nothing */
    GArray *samples;
    enum verdict unlisted;       /* of a group that has no sample; if it is fine, its value is 0 */
    const char *completed_as_of; /* what the next evaluation of a report need not ask; or NULL */
};
