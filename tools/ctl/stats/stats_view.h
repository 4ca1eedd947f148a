/* stats_view.h: an answer of stats.query, as a table. */
#pragma once

#include "proto/span.h"

/* `all_metrics` shows each that the answer has, and not only the most telling. */
void print_stats(struct sc_span answer, const char *of, bool all_metrics);
