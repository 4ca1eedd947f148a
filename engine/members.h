/* members.h: the members of requests that changes and queries share. */
#pragma once

#include "engine/state.h"

/* A JSON object of labels, for a start or a filter, or the absent span. */
struct sc_span read_labels(struct sc_reader *reader);

/* Reads `instance_id` as the last member, and has the runner hold that run: settle after. */
struct run *read_run(struct engine *engine, struct request *request);
