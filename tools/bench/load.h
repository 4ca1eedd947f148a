/* load.h: one round of `engine-ctl bench` on a server, which checks the result of every run. */
#pragma once

#include "tools/bench/server.h"

/* With these options. Gives its figures for the engine, which the arena owns; or the absent span.
 */
struct sc_span put_under_load(struct server *server, const char *options, struct sc_arena *arena,
                              struct sc_error *error);

struct pace {
    double runs_per_second, cpu_us_per_run, p99_ms, peak_mb;
};

/* The same with that many of its usual runs. */
SC_MUST_CHECK bool time_load(struct server *server, int runs, bool labelled, struct pace *pace,
                             struct sc_error *error);
