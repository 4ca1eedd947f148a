#include "tools/dashboard/dashboard.h"

#include "engine/runtime/log.h"
#include "proto/times.h"
#include "tools/dashboard/routes.h"

struct dashboard {
    struct host *host;
    const struct dashboard_settings *settings;
    struct site site;
    struct http *http;
    GThread *retrier;
};

bool dashboard_settings_check(const struct dashboard_settings *settings, struct sc_error *error)
{
    const char *name = settings->host_name;
    if (name && name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_")] != '\0')
        return sc_fail(error, SC_CODE_INVALID,
                       "dashboard-host takes a host's name with no scheme or port, not %s", name);
    return !settings->address || door_address_is_valid(settings->address) ||
           sc_fail(error, SC_CODE_INVALID,
                   "dashboard takes an IP address and a port, as in 127.0.0.1:8080 or [::1]:8080, "
                   "not %s",
                   settings->address);
}

struct dashboard *dashboard_open(struct host *host, const struct dashboard_settings *settings,
                                 struct sc_error *error G_GNUC_UNUSED)
{
    struct dashboard *dashboard = g_new(struct dashboard, 1);
    *dashboard = (struct dashboard){
        .host = host,
        .settings = settings,
        .site = {.data_dir = host->data_dir, .host_name = settings->host_name, .door = DOOR_SHUT},
    };
    return dashboard;
}

static bool begin_serving(struct dashboard *dashboard, struct sc_error *error)
{
    struct site *site = &dashboard->site;
    int listener = door_open(&site->door, site->data_dir, dashboard->settings->address, error);
    if (listener < 0)
        return false;
    dashboard->http = http_open(listener, routes, site, error);
    if (!dashboard->http) {
        door_shut(&site->door, site->data_dir);
        return false;
    }
    log_info("dashboard", "listens on %s; `engine-ctl ui` prints the link that signs you in",
             site->door.url);
    return true;
}

static void *retry_serving(void *dashboard)
{
    struct sc_error ignored;
    while (!host_wait(((struct dashboard *)dashboard)->host, SC_SECOND) &&
           !begin_serving(dashboard, &ignored))
        continue;
    return NULL;
}

bool dashboard_start(struct dashboard *dashboard, struct sc_error *error)
{
    struct site *site = &dashboard->site;
    site->connection =
        connection_open(dashboard->host, (struct connection_settings){.role = "dashboard"}, error);
    dashboard->site.inbox_prefix =
        sc_inbox_prefix(dashboard->host->nats_url, &dashboard->host->access);
    if (!site->connection)
        return false;
    struct sc_error hindrance;
    if (!begin_serving(dashboard, &hindrance)) {
        log_warning("dashboard", "%s; the other roles serve, and this is tried again each second",
                    hindrance.message);
        dashboard->retrier = g_thread_new("dashboard", retry_serving, dashboard);
    }
    return true;
}

void dashboard_close(struct dashboard *dashboard)
{
    if (!dashboard)
        return;
    struct site *site = &dashboard->site;
    if (dashboard->retrier)
        g_thread_join(dashboard->retrier);
    /* First, so that no handler waits out an answer that will not come. */
    if (site->connection)
        natsConnection_Close(connection_nats(site->connection));
    http_close(dashboard->http);
    door_shut(&site->door, site->data_dir);
    connection_close(site->connection);
    g_free(dashboard);
}
