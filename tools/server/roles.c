#include "tools/server/roles.h"

#include "scheduler/scheduler.h"

static void *open_engine(struct host *host, const struct options *options, struct sc_error *error)
{
    /* Reporting defines its workflow itself, but a client could be quicker. */
    struct engine_settings settings = options->engine;
    settings.built_in = options->runs[ROLE_REPORTING] ? reporting_report_execution_json : NULL;
    return engine_open(host, &settings, error);
}

static void *open_reporting(struct host *host, const struct options *options,
                            struct sc_error *error)
{
    return reporting_open(host, &options->reporting, error);
}

static void *open_scheduler(struct host *host, const struct options *options G_GNUC_UNUSED,
                            struct sc_error *error)
{
    return scheduler_open(host, error);
}

static void *open_compute(struct host *host, const struct options *options, struct sc_error *error)
{
    return compute_open(host, &options->compute, error);
}

static void *open_dashboard(struct host *host, const struct options *options,
                            struct sc_error *error)
{
    return dashboard_open(host, &options->dashboard, error);
}

static void *open_alerts(struct host *host, const struct options *options, struct sc_error *error)
{
    return alerts_open(host, &options->webhooks, error);
}

/* C lets no function be called through a pointer whose parameter is void * where its own is not. */
#define UNTYPED(role)                                                                              \
    static bool start_##role(void *self, struct sc_error *error)                                   \
    {                                                                                              \
        return role##_start(self, error);                                                          \
    }                                                                                              \
    static void close_##role(void *self)                                                           \
    {                                                                                              \
        role##_close(self);                                                                        \
    }

UNTYPED(engine)
UNTYPED(reporting)
UNTYPED(scheduler)
UNTYPED(compute)
UNTYPED(alerts)
UNTYPED(dashboard)

static const struct {
    void *(*open)(struct host *host, const struct options *options, struct sc_error *error);
    bool (*start)(void *self, struct sc_error *error);
    void (*close)(void *self);
} table[ROLE_COUNT] = {
    [ROLE_ENGINE] = {open_engine, start_engine, close_engine},
    [ROLE_REPORTING] = {open_reporting, start_reporting, close_reporting},
    [ROLE_SCHEDULER] = {open_scheduler, start_scheduler, close_scheduler},
    [ROLE_COMPUTE] = {open_compute, start_compute, close_compute},
    [ROLE_ALERTS] = {open_alerts, start_alerts, close_alerts},
    [ROLE_DASHBOARD] = {open_dashboard, start_dashboard, close_dashboard},
};

bool roles_open(struct roles *roles, struct host *host, const struct options *options,
                struct sc_error *error)
{
    for (int role = 0; role < ROLE_COUNT; role++) {
        if (!options->runs[role])
            continue;
        roles->open[role] = table[role].open(host, options, error);
        if (!roles->open[role])
            return false;
    }
    return true;
}

/* The engine is last: so the commands that it resumes with find their handlers, and a client that
 * it answers can count on every role. */
bool roles_start(struct roles *roles, struct sc_error *error)
{
    static const enum role_id order[ROLE_COUNT] = {ROLE_REPORTING, ROLE_SCHEDULER, ROLE_COMPUTE,
                                                   ROLE_ALERTS,    ROLE_DASHBOARD, ROLE_ENGINE};
    for (const enum role_id *role = order; role < order + ROLE_COUNT; role++) {
        if (roles->open[*role] && !table[*role].start(roles->open[*role], error))
            return false;
    }
    return true;
}

/* Here too, so that it hears the others' last answers. */
void roles_close(struct roles *roles)
{
    for (int role = ROLE_COUNT - 1; role >= 0; role--)
        table[role].close(g_steal_pointer(&roles->open[role]));
}
