#include "reporting/reporting.h"

#include "reporting/callers.h"
#include "reporting/catalogue.h"
#include "reporting/deliver/courier.h"
#include "reporting/deliver/deliveries.h"
#include "reporting/deliver/hold.h"
#include "reporting/failures.h"
#include "reporting/inquiries/inquiries.h"
#include "reporting/lifecycle.h"
#include "reporting/rerun.h"
#include "reporting/results.h"
#include "reporting/retention.h"
#include "reporting/runs.h"
#include "reporting/steps/workers.h"
#include "reporting/trigger.h"
#include "reporting/views.h"

extern const char reporting_schema_sql[];

static const char *const migrations[] = {engine_runtime_outbox_sql, reporting_schema_sql, NULL};

static void link_changed(void *context, bool up)
{
    struct reporting *reporting = context;
    if (up)
        service_set_timer(reporting->service, &reporting->reconcile, 0);
}

static const struct service_role role = {
    .name = REPORTING,
    .presence_subject = SC_REPORT_SUBJECT_PRESENCE,
    .migrations = migrations,
    .has_slow_queries = true,
    .link_changed = link_changed,
};

/* The check is first, so that settings which S3 refuses do not tie the data folder to them. */
static bool take_store(struct artifact_store *store, const struct host *host,
                       const struct reporting_settings *settings, struct sc_error *error)
{
    if (artifact_store_check(store, error))
        return artifact_store_settle(store, host->data_dir, settings->s3, error);
    error->code = SC_CODE_INVALID; /* or the server would wait, as it does for a full disk */
    return false;
}

struct reporting *reporting_open(struct host *host, const struct reporting_settings *settings,
                                 struct sc_error *error)
{
    struct reporting *reporting = g_new(struct reporting, 1);
    *reporting = (struct reporting){
        .host = host,
        .sources_dir = settings->sources_dir,
        .deliveries_dir = settings->deliveries_dir,
        .retention_ns = settings->retention_ns,
        .reconcile = {.fire = runs_reconcile, .context = reporting},
        .hold = {.fire = hold_ask_engine, .context = reporting},
        .pulse = {.fire = callers_pulse, .context = reporting},
    };
    reporting->service = service_open(host, &role, reporting, error);
    reporting->store = reporting->service
                           ? artifact_store_open(host->data_dir, settings->s3, REPORTING, error)
                           : NULL;
    if (!reporting->store || !take_store(reporting->store, host, settings, error)) {
        reporting_close(reporting);
        return NULL;
    }
    reporting->db = service_db(reporting->service);
    return reporting;
}

static void resume(void *context, struct db *db G_GNUC_UNUSED)
{
    struct reporting *reporting = context;
    hold_begin(reporting);
    reporting->outbox = outbox_open(reporting->service, errand_answered, reporting);
    reporting->courier = courier_start(reporting);
    runs_define_workflow(reporting);
    catalogue_renew_jobs(reporting);
    runs_reconcile(reporting);
    callers_pulse(reporting);
}

static void add_routes(struct reporting *reporting)
{
    struct service *service = reporting->service;
    service_listen(service, SC_REPORT_SUBJECT_TRIGGER, trigger_hear, reporting);
    service_route(service, SC_REPORT_SUBJECT_RERUN, rerun_hear);
    service_route(service, SC_REPORT_SUBJECT_CANCEL, lifecycle_hear_cancel);
    service_route(service, SC_REPORT_SUBJECT_FAIL, runs_hear_failure);
    service_route(service, SC_REPORT_SUBJECT_DEFINITIONS_PUT, catalogue_put);
    service_route(service, SC_REPORT_SUBJECT_DEFINITIONS_REMOVE, catalogue_remove);
    service_route_query(service, SC_REPORT_SUBJECT_DEFINITIONS_GET, catalogue_get);
    service_route_query(service, SC_REPORT_SUBJECT_DEFINITIONS_LIST, catalogue_list);
    service_route_query(service, SC_REPORT_SUBJECT_INSTANCES_GET, views_get);
    service_route_query(service, SC_REPORT_SUBJECT_INSTANCES_LIST, views_list);
    service_route_query(service, SC_REPORT_SUBJECT_FAILURES, failures_count);
    /* These read artifacts, which may have to come from S3. */
    service_route_slow_query(service, SC_REPORT_SUBJECT_RESULTS_GET, results_get);
    service_route_slow_query(service, SC_REPORT_SUBJECT_FILES_GET, deliveries_get_file);
}

bool reporting_start(struct reporting *reporting, struct sc_error *error)
{
    if (!service_start(reporting->service, error))
        return false;
    if (!service_call(reporting->service, resume, reporting))
        return sc_fail(error, SC_CODE_UNAVAILABLE, "reporting stopped while it was starting");
    add_routes(reporting);
    reporting->inquiries = inquiries_start(reporting);
    reporting->retention = retention_start(reporting, reporting->retention_ns);
    reporting->workers = step_workers_start(reporting, error);
    return reporting->workers != NULL;
}

void reporting_close(struct reporting *reporting)
{
    if (!reporting)
        return;
    step_workers_stop(reporting->workers);
    retention_stop(reporting->retention);
    service_stop(reporting->service);
    inquiries_stop(reporting->inquiries);
    courier_stop(reporting->courier);
    outbox_close(reporting->outbox);
    service_close(reporting->service);
    artifact_store_close(reporting->store);
    g_free(reporting);
}
