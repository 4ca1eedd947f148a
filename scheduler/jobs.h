/* jobs.h: the requests of proto/schedules.h that change a job. Each runs within a turn. */
#pragma once

#include "engine/runtime/request.h"

request_handler jobs_put, jobs_remove, jobs_pause, jobs_resume;
