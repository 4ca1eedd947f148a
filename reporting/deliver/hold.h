/* hold.h: after a restore, no delivery goes out until the engine lets reports run again. The backup
 * may owe deliveries that have since been made, or overtaken. Call these within a turn. */
#pragma once

#include "reporting/errands.h"

/* Before the outbox opens. Holds if the data folder has REPORTING_HOLD_MARKER. */
void hold_begin(struct reporting *reporting);

/* For the role's timer. */
void hold_ask_engine(void *reporting);

errand_listener hold_hear_status;
