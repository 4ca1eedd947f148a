/* rule_stats.h: the members of a rule on statistics, for rule.c. */
#pragma once

#include "tools/alerts/rule.h"

/* Sets rule->stats and rule->unit. Needs rule->fires_below. */
void rule_read_stats(struct sc_reader *reader, struct rule *rule);
