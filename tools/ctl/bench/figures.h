/* figures.h: what a round of the benchmark finds, and the medians of all rounds, printed. */
#pragma once

#include "tools/ctl/bench/load.h"
#include "tools/ctl/bench/usage.h"

struct trial {
    struct timing loaded, alone;
    int64_t own_cpu_ns; /* this process's, while loaded */
};

struct round {
    struct trial real, limit;       /* the second is zeroed if it was not tried */
    int64_t cpu_ns, database_bytes; /* what the load added on the server */
};

/* Of the runs that the engine carried out. */
int64_t runs_stored(const GArray *rounds);

void print_figures(struct ctl *ctl, const struct load *load, const GArray *rounds,
                   const struct meter *meter);
