/* parking.h: keeps the active runs within a budget of memory. Past it, those that have been idle
 * the longest leave memory, and the table `parked` says what brings each back: a timer, its turn on
 * a subject, or any message about it. Below it, nothing here costs a write. */
#pragma once

#include "engine/drive/runner.h"

/* Counts the parked runs in, as the runner's. */
struct parking *parking_load(struct runner *runner);
void parking_free(struct parking *parking);

/* A run has come into memory or has changed; and it is about to be freed. */
void parking_touch(struct parking *parking, struct run *run, size_t more_bytes);
void parking_forget(struct parking *parking, struct run *run);

bool parking_has(const struct parking *parking, int64_t run_id);

/* For an active run that has just been loaded. */
void parking_take_out(struct parking *parking, struct run *run);

/* Parks the idlest run if memory is past the budget, and gives it to the caller to free; or NULL.
 * The runner must be settled. */
struct run *parking_park_one(struct parking *parking, size_t budget_bytes);

/* The next timer of a parked run on each clock, perhaps NEVER; and a run whose timer is due, or 0.
 */
struct moment parking_next_due(const struct parking *parking);
int64_t parking_due_run(struct parking *parking);

/* A run that is first in the line of a window with room, or 0. */
int64_t parking_wanted_run(struct parking *parking);

/* How many parked runs stand before that ready task, counting no further than `count_max`. */
int64_t parking_ahead(const struct parking *parking, const struct task *task, int64_t ticket,
                      int64_t count_max);
