/* fact.h: what the statistics count. Each run is one fact, in its latest state, and so is each task
 * that has ended. */
#pragma once

#include "engine/core/run.h"
#include "proto/stats.h"

/* What a fact can be grouped by. The text is borrowed, and NULL where it has none. */
struct traits {
    const char *of[SC_DIMENSION_COUNT];
};
unsigned traits_hash(const void *traits);
gboolean traits_equal(const void *left, const void *right);

enum { NO_DURATION = -1 };

struct fact {
    struct traits traits;
    int64_t at_ns; /* its end; or, for an open run, its start */
    int64_t duration_ns, retries;
};

struct fact fact_of_run(const char *type, int64_t started_at_ns, const struct run_outline *outline);
struct fact fact_of_task(const struct task *task);
