/* chaos.h: what the parts of the chaos program share. It works in a new folder of its own, so paths
 * are relative to that. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "proto/error.h"
#include "proto/times.h"

/* Slowness is no fault. Only this long with no progress at all is: four of the longest silences
 * that a report's step allows. */
#define PATIENCE_NS (120 * SC_SECOND)

enum { NAP_US = 20000 };

struct settings {
    int seed, kills;
    gboolean all_in_one, hurry;
};

/* Makes that folder and moves into it; and removes it, giving 0 if it could. */
void workplace_enter(void);
int workplace_remove(void);

/* Says which promise was broken, and exits. Any thread may call it. */
G_NORETURN void fault(const char *format, ...) SC_PRINTF(1, 2);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : fault(__VA_ARGS__))

/* The same in every run with that seed, from 0 to below `bound`. For what must not depend on the
 * order in which threads ask. */
int seeded(int seed, int which, int bound);

/* Counts what was done and reached. Any thread may. */
void tally(int count, const char *format, ...) SC_PRINTF(2, 3);
void tally_print(void);
