/* query.h: what the engine tells. The context of each handler is the engine. */
#pragma once

#include "engine/state.h"

/* From a snapshot, on the queries' thread. */
request_handler get_definition, list_definitions;
request_handler get_instance, get_history, list_instances;
request_handler list_refusals;
request_handler get_stats, list_labels;

/* From memory, within a turn. */
request_handler get_status, get_why, list_ends, list_workers;

/* The start, the end and the time between them; each is null where it has not come. */
void add_times(cJSON *object, int64_t started_at_ns, int64_t ended_at_ns);

void add_index(cJSON *object, int item);

/* Gives a run that was loaded the ordinary open step, which has no row. */
void add_rowless_step(struct run *run);

/* From the request's snapshot, with the open step that has no row. The caller frees the run. */
struct run *load_run_to_tell(const struct engine *engine, struct request *request,
                             const char *instance_id);

/* A word for what an open task waits for, as far as its own state tells; or NULL. */
const char *task_waiting_for(const struct task *task);
