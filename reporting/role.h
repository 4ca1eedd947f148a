/* role.h: what the parts of the reporting role share. */
#pragma once

#include "engine/runtime/outbox.h"
#include "reporting/artifacts/store.h"

#define REPORTING "reporting"

struct reporting {
    struct host *host;
    const char *sources_dir, *deliveries_dir;
    struct artifact_store *store;
    struct service *service;
    struct step_workers *workers;
    struct inquiries *inquiries;
    struct retention *retention;
    int64_t retention_ns;

    /* Only within a turn. */
    struct db *db;
    struct outbox *outbox;
    struct courier *courier;
    struct timer reconcile, hold, pulse;
    bool pulsing; /* whether that timer is set */
    bool holds_deliveries;
};

/* A connection of its own for another thread to read with. The caller closes it. */
static inline struct db *reporting_reader(const struct reporting *reporting, struct sc_error *error)
{
    g_autofree char *path = g_build_filename(reporting->host->data_dir, REPORTING ".db", NULL);
    return db_open_reader(path, error);
}
