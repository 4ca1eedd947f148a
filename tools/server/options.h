/* options.h: engine-server's settings, from its command line and its configuration file. */
#pragma once

#include <glib.h>

#include "engine/engine.h"
#include "reporting/compute/compute.h"
#include "reporting/reporting.h"
#include "tools/alerts/alerts.h"
#include "tools/dashboard/dashboard.h"

enum role_id {
    ROLE_ENGINE,
    ROLE_REPORTING,
    ROLE_SCHEDULER,
    ROLE_COMPUTE,
    ROLE_ALERTS,
    ROLE_DASHBOARD,
    ROLE_COUNT
};

struct options {
    const char *data_dir;  /* absolute */
    const char *nats_url;  /* NULL for a private broker */
    const char *role_list; /* as it was written; NULL for all */
    struct sc_access access;
    bool runs[ROLE_COUNT];
    const char *role_names; /* of those that run, for the log */
    struct engine_settings engine;
    struct reporting_settings reporting;
    struct compute_settings compute;
    struct s3_settings s3;
    struct webhooks webhooks;
    struct dashboard_settings dashboard;
    GPtrArray *kept; /* owns the text */
};

enum options_result { OPTIONS_RUN, OPTIONS_ANSWERED, OPTIONS_WRONG };

/* Prints the help, the version or what is wrong. The caller releases *options in any case. */
enum options_result options_parse(struct options *options, int argc, char **argv);
void options_release(struct options *options);
