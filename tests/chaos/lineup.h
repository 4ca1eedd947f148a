/* lineup.h: the cast of the chaos program, on one host and in one data folder. */
#pragma once

#include "tests/chaos/chaos.h"

/* Starts them all. The first is the one with the engine. */
void lineup_open(const struct settings *settings);
