/* options.h: engine-server's command line. */
#pragma once

#include "engine/engine.h"
#include "reporting/compute/compute.h"
#include "reporting/reporting.h"

enum role_id { ROLE_ENGINE, ROLE_REPORTING, ROLE_SCHEDULER, ROLE_COMPUTE, ROLE_COUNT };

struct options {
    char *data_dir, *sources_dir; /* absolute */
    char *nats_url;               /* NULL for a private broker */
    bool runs[ROLE_COUNT];
    char *role_names; /* of those that run, for the log */
    struct engine_settings engine;
    struct reporting_settings reporting;
    struct compute_settings compute;
};

enum options_result { OPTIONS_RUN, OPTIONS_ANSWERED, OPTIONS_WRONG };

/* Prints the help, the version or what is wrong. The caller releases *options in any case. */
enum options_result options_parse(struct options *options, int argc, char **argv);
void options_release(struct options *options);
