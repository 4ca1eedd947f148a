/* results.h: an instance's result tables. results_store.h makes them. */
#pragma once

#include "reporting/instance.h"
#include "reporting/role.h"
#include "reporting/sql/results_reader.h"

/* The name under which a step records the app's output, whether or not it loads it. */
#define OUTPUT_ARTIFACT "output"

/* Whether a step has recorded the instance's output. */
bool results_recorded(struct db *db, const struct instance *instance);

/* The tables that the instance had when it was found, which may be none. However long it stays
 * open, it holds up no writer. Not on the writer's thread. */
struct results *results_open(const struct reporting *reporting, const struct instance *instance,
                             struct wanted wanted, struct sc_error *error);

/* A query. */
request_handler results_get;
