#include "scheduler/scheduler.h"

struct scheduler {
    struct host *host;
};

struct scheduler *scheduler_open(struct host *host, struct sc_error *error G_GNUC_UNUSED)
{
    struct scheduler *scheduler = g_new0(struct scheduler, 1);
    scheduler->host = host;
    return scheduler;
}

bool scheduler_start(struct scheduler *scheduler, struct sc_error *error G_GNUC_UNUSED)
{
    return scheduler->host != NULL;
}

void scheduler_close(struct scheduler *scheduler)
{
    g_free(scheduler);
}
