#include "tools/alerts/alerts.h"

#include "tools/alerts/couriers.h"
#include "tools/alerts/notices.h"
#include "tools/alerts/rules.h"
#include "tools/alerts/views.h"
#include "tools/alerts/watch.h"

extern const char tools_alerts_schema_sql[];

static const struct service_role role = {
    .name = "alerts",
    .presence_subject = SC_ALERT_SUBJECT_PRESENCE,
    .migrations = (const char *const[]){engine_runtime_outbox_sql, tools_alerts_schema_sql, NULL},
};

struct alerts *alerts_open(struct host *host, const struct webhooks *webhooks,
                           struct sc_error *error)
{
    struct alerts *alerts = g_new(struct alerts, 1);
    *alerts = (struct alerts){.host = host, .webhooks = webhooks};
    alerts->service = service_open(host, &role, alerts, error);
    if (!alerts->service)
        g_clear_pointer(&alerts, g_free);
    return alerts;
}

static void resume(void *context, struct db *db)
{
    struct alerts *alerts = context;
    alerts->db = db;
    notices_resume(alerts);
}

bool alerts_start(struct alerts *alerts, struct sc_error *error)
{
    struct service *service = alerts->service;
    if (!service_start(service, error))
        return false;
    if (!service_call(service, resume, alerts))
        return sc_fail(error, SC_CODE_UNAVAILABLE, "the alerts role stopped as it was starting");
    alerts->couriers = couriers_start(alerts);
    alerts->watch = watch_start(alerts);
    service_route(service, SC_ALERT_SUBJECT_RULES_PUT, rules_put);
    service_route(service, SC_ALERT_SUBJECT_RULES_REMOVE, rules_remove);
    service_route(service, SC_ALERT_SUBJECT_RULES_TEST, rules_test);
    service_route_query(service, SC_ALERT_SUBJECT_RULES_GET, alerts_get_rule);
    service_route_query(service, SC_ALERT_SUBJECT_RULES_LIST, alerts_list_rules);
    service_route_query(service, SC_ALERT_SUBJECT_HISTORY, alerts_list_history);
    service_route_query(service, SC_ALERT_SUBJECT_STATUS, alerts_get_status);
    return true;
}

void alerts_close(struct alerts *alerts)
{
    if (!alerts)
        return;
    couriers_stop(alerts->couriers);
    service_stop(alerts->service);
    watch_close(alerts->watch);
    couriers_close(alerts->couriers);
    outbox_close(alerts->outbox);
    service_close(alerts->service);
    g_free(alerts);
}
