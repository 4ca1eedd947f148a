/* dashboard.h: the role that serves the web pages, /metrics and /healthz. It stores nothing but its
 * address and secrets, and learns all that it shows by asking on NATS, as any client does. */
#pragma once

#include "engine/runtime/host.h"

struct dashboard_settings {
    const char *address;   /* IP:PORT; NULL for a port of 127.0.0.1 that the data folder keeps */
    const char *host_name; /* by which browsers may call it, beside localhost and IP addresses */
};

struct dashboard;

/* Checks the text of both settings. */
SC_MUST_CHECK bool dashboard_settings_check(const struct dashboard_settings *settings,
                                            struct sc_error *error);

/* Uses no network. Borrows the host and the checked settings until the close. */
struct dashboard *dashboard_open(struct host *host, const struct dashboard_settings *settings,
                                 struct sc_error *error);

/* Waits for the broker. An address that cannot be had is no failure: it is logged, and tried again
 * until the host halts. */
SC_MUST_CHECK bool dashboard_start(struct dashboard *dashboard, struct sc_error *error);

/* Once the host has halted. Accepts NULL. */
void dashboard_close(struct dashboard *dashboard);
