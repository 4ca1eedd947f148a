/* measures.h: each prints what it finds, and fails if an answer or a result is wrong. No figure is
 * judged. main.c says what each is for, and which need a folder that fill() has made. */
#pragma once

#include "tools/bench/fill.h"

struct trials {
    struct fill_plan fill;
    int rounds, load;
};

SC_MUST_CHECK bool measure_lists(const struct trials *trials, struct sc_error *error);
SC_MUST_CHECK bool measure_queries(const struct trials *trials, struct sc_error *error);
SC_MUST_CHECK bool measure_rollups(const struct trials *trials, struct sc_error *error);
SC_MUST_CHECK bool measure_stored(const struct trials *trials, struct sc_error *error);
SC_MUST_CHECK bool measure_parked(const struct trials *trials, struct sc_error *error);
SC_MUST_CHECK bool measure_shapes(const struct trials *trials, struct sc_error *error);
SC_MUST_CHECK bool measure_schedules(const struct trials *trials, struct sc_error *error);
SC_MUST_CHECK bool measure_retention(const struct trials *trials, struct sc_error *error);
SC_MUST_CHECK bool measure_reports(const struct trials *trials, struct sc_error *error);
