/* units.h: the split report's workunits, as its app tells of them; and a gate that holds them. */
#pragma once

#include "tests/cluster/site.h"

enum { UNITS_A_DAY = 3 };

/* While it is shut, a unit that has begun does not end. It is open at first. */
void gate_shut(void);
void gate_open(void);

/* Those whose app is alive on that node. More than it has slots is a fault. The caller frees the
 * list with g_strfreev(). */
GStrv units_on(const struct machine *node);

/* Waits until every slot of the node has one, and gives them. */
GStrv await_full(const struct machine *node);

/* On any node. */
int times_begun(const char *unit);
