/* clock.h: the wall clock of the product's processes, which libfaketime reads from a file once a
 * second. Their monotonic clock, and all clocks of this program, stay true.
 *
 * Every schedule fires at midnight, and it is the jumps that make the days pass. So the firings
 * that are owed are exactly those of the days 1 to clock_last_day(), however slow the machine is.
 */
#pragma once

#include "tests/chaos/chaos.h"

/* Sets the clock to the noon of day 0. */
void clock_start(void);

/* Takes an environment, and gives one whose programs have this clock. */
GStrv clock_impose(GStrv environment);

/* Removes the shared memory that libfaketime leaves of a process that was killed. */
void clock_forget(GPid process);

/* To that many seconds from the midnight of a day that has not been reached before. */
void clock_advance(int days, int seconds);
void clock_go_back(int seconds);

int clock_last_day(void);

/* YYYY-MM-DD. */
struct sc_time_text day_text(int day);
