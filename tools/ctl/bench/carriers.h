/* carriers.h: the two ways in which the benchmark's runs are carried out. Each has connections of
 * its own for its client and its worker, and borrows the work. The caller closes it. */
#pragma once

#include "tools/ctl/bench/load.h"
#include "tools/ctl/broker.h"

/* The engine, through libstepchain's public functions alone. Stores the work's definition. */
struct carrier *real_open(const struct broker *broker, const struct work *work,
                          struct sc_error *error);

/* The same messages through the same broker, with a relay that stores nothing for an engine. */
struct carrier *limit_open(const struct broker *broker, const struct work *work,
                           struct sc_error *error);
