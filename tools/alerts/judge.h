/* judge.h: moves a rule's alerts by what an evaluation found, and gives notice of each change.
 * Both run within a turn.
 *
 *     (none) --breached--> pending --breached for `for`--> firing --fine--> resolved
 *
 * Only a sample that is fine resolves. Any other end of a firing alert is a withdrawal. */
#pragma once

#include "tools/alerts/role.h"
#include "tools/alerts/signals.h"

/* The group under which a rule's blindness is kept as an alert. */
#define GROUP_OF_BLINDNESS "null"

/* `now_tick_ns` is later than the reading's tick if that one had been missed. Does nothing if the
 * rule has changed since the evaluation began. */
void judge(struct alerts *alerts, struct evaluation *evaluation, int64_t now_tick_ns);

/* Ends every alert of the rule, for that cause. */
void judge_withdraw_all(struct alerts *alerts, const struct rule *rule, const char *cause);
