/* rule_stats.h: the members of a rule on statistics, for rule.c. */
#pragma once

#include "proto/times.h"
#include "tools/alerts/rule.h"

/* Each minute of a window is read at each tick. This much still allows for a daily job that is
 * late.
 */
#define RULE_OVER_MAX_NS (2 * SC_DAY)

/* Sets rule->stats and rule->unit. Needs rule->fires_below. */
void rule_read_stats(struct sc_reader *reader, struct rule *rule);
