/* jobs.h: the requests of proto/schedules.h. */
#pragma once

#include "scheduler/firings.h"

/* Within a turn. */
bool jobs_put(struct firings *firings, struct request *request);
bool jobs_remove(struct firings *firings, struct request *request);

/* Only reads, and needs no context. */
request_handler jobs_list;
