/* wanted.h: how a long operation learns that nobody waits for it any more. */
#pragma once

#include "proto/client/stepchain.h"
#include "proto/error.h"

struct wanted {
    bool (*ask)(const void *context); /* cheap; NULL for always */
    const void *context;
};

#define ALWAYS_WANTED ((struct wanted){0})

/* For as long as sc_step_wanted() holds. */
struct wanted wanted_by_step(const struct sc_step *step);

/* Until the process is told to stop. */
struct host;
struct wanted wanted_by_host(struct host *host);

/* A step has heartbeats and a deadline, so it can afford to wait. */
bool wanted_is_step(struct wanted wanted);

/* Fails with `unavailable` once the work is not wanted. */
SC_MUST_CHECK bool still_wanted(struct wanted wanted, struct sc_error *error);
