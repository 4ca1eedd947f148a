/* reporting.h: the role that keeps reports, triggers them and serves their steps. */
#pragma once

#include "engine/runtime/host.h"
#include "reporting/artifacts/s3/settings.h"

struct reporting;

/* If the data folder has a file of this name, deliveries wait until reports are not paused. */
#define REPORTING_HOLD_MARKER "hold-deliveries"

/* The text is borrowed until the close. */
struct reporting_settings {
    const char *sources_dir, *deliveries_dir;
    int64_t retention_ns;         /* of an instance after its end; 0 for ever */
    const struct s3_settings *s3; /* may be NULL */
};

/* Takes its files in the data folder, and uses no network. Borrows the host until the close. */
struct reporting *reporting_open(struct host *host, const struct reporting_settings *settings,
                                 struct sc_error *error);

/* Waits for the broker, and returns once it is serving on threads of its own. */
SC_MUST_CHECK bool reporting_start(struct reporting *reporting, struct sc_error *error);

/* Whether or not it has started. Accepts NULL. */
void reporting_close(struct reporting *reporting);

/* The workflow that it defines, and whose steps it serves. */
extern const char reporting_report_execution_json[];
