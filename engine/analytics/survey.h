/* survey.h: answers a question. Every caller's statistics come this way. */
#pragma once

#include "engine/analytics/groups.h"
#include "engine/analytics/tiers.h"

struct survey {
    /* The caller's. `take` gets each group that has facts, bucket by bucket. */
    const struct question *question;
    struct groups *groups;
    group_taker *take;
    void *context;

    int64_t bucket_ns;          /* while `take` runs: when its bucket begins */
    int64_t since_ns, until_ns; /* the window that was read, exactly */
    unsigned tiers;             /* a bit for each enum sc_tier that was read */
};

/* `now_ns` ends the buckets of a question that has no end. */
SC_MUST_CHECK bool survey_make(struct survey *survey, struct db *db, int64_t now_ns,
                               struct sc_error *error);
