/* sagas.h: a customer, on a thread of its own, who keeps some orders open, each with a fate that is
 * planned from the seed; and the audit of what became of them. */
#pragma once

#include "tests/chaos/chaos.h"

void sagas_begin(int seed);

/* How many the customer has seen end. */
int sagas_ended(void);

/* Starts no more once every fate has had its turn, and waits for the end of all. */
void sagas_finish(void);

void sagas_audit(void);
