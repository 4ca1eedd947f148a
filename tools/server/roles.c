#include "tools/server/roles.h"

#include "scheduler/scheduler.h"

bool roles_open(struct roles *roles, struct host *host, const struct options *options,
                struct sc_error *error)
{
    const bool *runs = options->runs;
    /* Reporting defines its workflow itself, but a client could be quicker. */
    struct engine_settings engine = options->engine;
    engine.built_in = runs[ROLE_REPORTING] ? reporting_report_execution_json : NULL;

    return (!runs[ROLE_ENGINE] || (roles->engine = engine_open(host, &engine, error))) &&
           (!runs[ROLE_REPORTING] ||
            (roles->reporting = reporting_open(host, &options->reporting, error))) &&
           (!runs[ROLE_SCHEDULER] || (roles->scheduler = scheduler_open(host, error))) &&
           (!runs[ROLE_COMPUTE] ||
            (roles->compute = compute_open(host, &options->compute, error))) &&
           (!runs[ROLE_ALERTS] || (roles->alerts = alerts_open(host, &options->webhooks, error))) &&
           (!runs[ROLE_DASHBOARD] ||
            (roles->dashboard = dashboard_open(host, &options->dashboard, error)));
}

/* The engine is last: so the commands that it resumes with find their handlers, and a client that
 * it answers can count on every role. */
bool roles_start(struct roles *roles, struct sc_error *error)
{
    return (!roles->reporting || reporting_start(roles->reporting, error)) &&
           (!roles->scheduler || scheduler_start(roles->scheduler, error)) &&
           (!roles->compute || compute_start(roles->compute, error)) &&
           (!roles->alerts || alerts_start(roles->alerts, error)) &&
           (!roles->dashboard || dashboard_start(roles->dashboard, error)) &&
           (!roles->engine || engine_start(roles->engine, error));
}

/* Here too, so that it hears the others' last answers. */
void roles_close(struct roles *roles)
{
    dashboard_close(roles->dashboard);
    alerts_close(roles->alerts);
    compute_close(roles->compute);
    scheduler_close(roles->scheduler);
    reporting_close(roles->reporting);
    engine_close(roles->engine);
    *roles = (struct roles){0};
}
