/* storm.h: the kills, freezes and clock jumps. The seed fixes the choices, but not what the
 * processes happen to be doing, so a run does not replay exactly. Each is noted in storm.log. */
#pragma once

#include "tests/chaos/chaos.h"

/* Returns after the last kill, with every process started and the clock later than it has ever
 * been. */
void storm(const struct settings *settings);
