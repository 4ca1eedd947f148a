/* buckets.h: cuts a question's window into buckets of time. */
#pragma once

#include "engine/analytics/question.h"
#include "engine/analytics/tiers.h"

/* Of int64_t: where each bucket begins, and then where the last one ends, all of them edges within
 * reach. `now_ns` ends the buckets of a question that has no end. The caller frees the array. */
GArray *buckets_cut(const struct question *question, const struct reach *reach, int64_t now_ns,
                    struct sc_error *error);

/* When the clocks of the question's zone next show a multiple of its `every`. */
int64_t buckets_next_edge(const struct question *question, int64_t after_ns);
