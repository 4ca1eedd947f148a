/* reports.h: four reports that are owed for every day, on synthetic trades that differ by day; and
 * the audit of their instances and deliveries. */
#pragma once

#include "tests/chaos/chaos.h"

/* Returns once the scheduler has every job. */
void reports_begin(int seed);

/* Writes the trades of that many more days, and then moves the clock as clock_advance() does. */
void reports_advance(int days, int seconds);

/* Takes away what has been delivered, as a reader may. A folder that comes twice is a fault. */
void reports_collect(void);

/* Of all four, so far. */
int reports_completed(void);

/* Waits until all that is owed has ended and been delivered. */
void reports_finish(void);

void reports_audit(void);
