/* worker_tallies.h: the rows of steps_per_worker. The rollups do not know workers, whose names may
 * be new at every start, so the steps are read. They are summed as they come, in memory that grows
 * with the rows: GROUP BY would first keep and sort them all. */
#pragma once

#include "tools/introspection/scan.h"

bool fill_with_worker_tallies(struct scan *scan);
