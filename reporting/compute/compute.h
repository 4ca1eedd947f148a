/* compute.h: the role that runs apps on packages of input. */
#pragma once

#include "engine/runtime/host.h"
#include "reporting/compute/app.h"

enum { APPS_MAX = 32 };

struct compute;

struct compute_settings {
    int slots;        /* apps that run at once; 0 for one on each processor */
    int64_t drain_ns; /* for which a stop waits for them */
    struct app apps[APPS_MAX];
    size_t app_count;
    const struct s3_settings *s3; /* may be NULL */
};

/* For the caller to fill in. The text that it points to must outlast the role. */
struct app *compute_settings_add(struct compute_settings *settings, const char *name,
                                 struct sc_error *error);

/* Takes its files in the data folder, and uses no network. Borrows the host until the close. */
struct compute *compute_open(struct host *host, const struct compute_settings *settings,
                             struct sc_error *error);

/* Waits for the broker, and returns once it is serving on threads of its own. */
SC_MUST_CHECK bool compute_start(struct compute *compute, struct sc_error *error);

/* Before the close: takes no more workunits, and lets those that are running end,
 * for as long as the settings say and the wait is wanted. Accepts NULL. */
void compute_drain(struct compute *compute, struct wanted wanted);

/* Whether or not it has started. Accepts NULL. */
void compute_close(struct compute *compute);
