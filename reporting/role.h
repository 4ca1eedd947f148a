/* role.h: what the parts of the reporting role share. */
#pragma once

#include "engine/runtime/outbox.h"
#include "reporting/artifacts/store.h"

#define REPORTING "reporting"

struct reporting {
    struct host *host;
    const char *sources_dir;
    struct artifact_store *store;
    struct service *service;
    struct step_workers *workers;

    /* Only within a turn. */
    struct db *db;
    struct outbox *outbox;
    struct timer reconcile, sweep, pulse;
    bool pulsing; /* whether that timer is set */
};

/* Takes the value, and gives its text, which the caller frees. */
static inline char *json_finish(cJSON *value)
{
    char *text = cJSON_PrintUnformatted(value);
    cJSON_Delete(value);
    return text;
}
