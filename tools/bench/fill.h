/* fill.h: a data folder of synthetic runs, made by the real runner on a simulated clock. */
#pragma once

#include <stdint.h>

#include "proto/error.h"

struct fill_plan {
    const char *data_dir;
    int runs; /* that are started; their children come on top */
    int days; /* up to now */
    int seed;
};

/* Fails if the folder has an engine's database already. */
SC_MUST_CHECK bool fill(const struct fill_plan *plan, struct sc_error *error);
