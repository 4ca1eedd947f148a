/* history.h: a run's history as JSON. */
#pragma once

#include "engine/core/run.h"
#include "engine/runtime/request.h"

/* Adds `history`: the last few events that the run's steps do not show. */
void add_notable_history(cJSON *instance, struct db *db, const struct run *run);

/* Accepts NULL. */
struct history;
void history_free(struct history *history);
