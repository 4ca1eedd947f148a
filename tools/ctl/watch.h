/* watch.h: --wait. Follows a run or a report to its end, through any outage, drawing its steps for
 * whoever is at the terminal. */
#pragma once

#include "tools/ctl/input.h"

#define WAIT_FLAGS                                                                                 \
    {"wait", NULL, NULL, "wait for the end, showing the steps' progress on a terminal"},           \
    {                                                                                              \
        "timeout", "DURATION", duration_fault, "wait, but no longer than this"                     \
    }

bool wants_to_wait(const struct ctl *ctl);

/* Each gives the answer of its instances.get once that has ended, or the absent span. */
struct sc_span watch_run(struct ctl *ctl, const char *id, struct sc_error *error);
struct sc_span watch_report(struct ctl *ctl, const char *id, struct sc_error *error);

/* Is told of each look at a run, the last included, and may end the waiting by failing. */
struct narrator {
    bool (*tell)(void *context, struct sc_span run, bool is_open, struct sc_error *error);
    void *context;
};
SC_MUST_CHECK bool narrate_run(struct ctl *ctl, const char *id, struct narrator narrator,
                               struct sc_error *error);

/* A run without its payloads, which may be large; absent on failure. */
struct sc_span glance_at_run(struct ctl *ctl, const char *id, struct sc_arena *arena,
                             struct sc_error *error);
