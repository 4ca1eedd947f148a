/* load.h: a closed loop of runs: each that ends has its result checked, and another takes its
 * place. All is timed, from the first start to the last end. */
#pragma once

#include "tools/ctl/bench/work.h"

/* What carries the runs out: the engine, or NATS alone. */
struct carrier {
    bool (*start)(struct carrier *carrier, const char *id, const char *request, void *context,
                  struct sc_error *error);
    /* Waits a moment for a run to end, and leaves *context NULL if none does. The result lasts
     * until the next call. */
    bool (*next)(struct carrier *carrier, void **context, struct sc_span *result,
                 struct sc_error *error);
    void (*close)(struct carrier *carrier);
};

enum { CARRIER_MOMENT_MS = 100 };

typedef struct carrier carrier_t;
static inline void carrier_close(struct carrier *carrier)
{
    carrier->close(carrier);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(carrier_t, carrier_close)

/* Runs are started until either of the two is spent. */
struct load {
    const struct work *work;
    int in_flight;
    int64_t runs, duration_ns;

    /* Called a few times a second; may be NULL. Once it fails, or the program is interrupted, no
     * run is started, and the load fails when those in flight have ended. */
    bool (*oversee)(void *context, struct sc_error *error);
    void *context;
};

struct timing {
    int64_t runs, elapsed_ns;
    int64_t p50_ns, p90_ns, p99_ns, max_ns; /* from a run's start to its end */
};

SC_MUST_CHECK bool load_drive(const struct load *load, struct carrier *carrier,
                              struct timing *timing, struct sc_error *error);
