/* wording.h: rules and what they found, in words. The arena owns the text. */
#pragma once

#include "tools/alerts/reading.h"

/* "12.5%", "3m 20s", "140"; NULL for NAN. */
const char *value_in_words(const struct rule *rule, double value, struct sc_arena *arena);

/* "failure_rate of runs (type=order) over 15m is above 5%". */
const char *condition_in_words(const struct rule *rule, struct sc_arena *arena);

/* "failure_rate of runs (type=order) was 12.5% of 40 in the 15m to …, which is above 5%". */
const char *sample_in_words(const struct rule *rule, const struct sample *sample, int64_t tick_ns,
                            struct sc_arena *arena);
