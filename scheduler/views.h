/* views.h: jobs and their histories, as answers give them. The handlers only read. */
#pragma once

#include "scheduler/job.h"

/* All of its members but the body. */
void views_add_job(cJSON *object, const struct job *job);

request_handler views_get_job, views_list_jobs, views_list_history;
