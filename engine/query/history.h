/* history.h: a run's history. */
#pragma once

#include "engine/core/run.h"
#include "engine/runtime/request.h"

/* Of struct note, in order. The caller frees the array; the text is the arena's or the run's. */
GArray *history_notes(struct db *db, const struct run *run, struct sc_arena *arena);

/* Adds `history`: the last few events that the run's steps do not show. */
void add_notable_history(cJSON *instance, struct db *db, const struct run *run);

/* What get_history() keeps from one page to the next. */
struct history;
/* Accepts NULL. */
void history_free(struct history *history);
