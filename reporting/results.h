/* results.h: an instance's result tables. slice.h loads them. */
#pragma once

#include "reporting/instance.h"
#include "reporting/role.h"

/* The name under which a step records the app's output, whether or not it loads it. */
#define OUTPUT_ARTIFACT "output"

/* Whether a step has recorded the instance's output. */
bool results_recorded(struct db *db, const struct instance *instance);

/* The role's `sweep` timer deletes the rows of loads that were given up. Within a turn. */
void results_sweep(void *context);
void results_sweep_soon(struct reporting *reporting);

/* A query. */
request_handler results_get;
