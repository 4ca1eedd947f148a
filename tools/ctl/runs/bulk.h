/* bulk.h: an operation on all the runs that the filters choose. */
#pragma once

#include "tools/ctl/runs/filter.h"

#define BULK_FLAGS                                                                                 \
    FILTER_FLAGS, {"dry-run", NULL, NULL, "show what the filters choose, and change nothing"},     \
    {                                                                                              \
        "yes", NULL, NULL, "do not ask before changing what the filters choose"                    \
    }

struct operation {
    const char *subject;
    const char *participle;      /* "retried" */
    const char *const *statuses; /* those that it takes, in the order in which it should */
};

/* Says how many there are, asks, acts, and reports. Fails unless every one was taken. */
SC_MUST_CHECK bool operate_on_many(struct ctl *ctl, const struct operation *operation,
                                   struct sc_error *error);
