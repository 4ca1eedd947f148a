/* query.h: what the engine tells. The context of each handler is the engine. */
#pragma once

#include "engine/state.h"

/* From a snapshot, on the queries' thread. */
request_handler get_definition, list_definitions;
request_handler get_instance, list_instances;
request_handler list_refusals;

/* From memory, within a turn. */
request_handler get_status;

/* The start, the end and the time between them; each is null where it has not come. */
void add_times(cJSON *object, int64_t started_at_ns, int64_t ended_at_ns);
