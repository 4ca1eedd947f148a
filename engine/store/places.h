/* places.h: where a task's row is, within its run's range of ids.
 *
 * First come the run's steps and then each step's items, each followed by its undo. So one integer
 * finds a task, a run's tasks lie together, and reading them in order meets every task after the
 * one that it depends on. */
#pragma once

#include "engine/core/chain.h"
#include "engine/core/step_id.h"

int64_t task_place(struct task_key key);
struct task_key task_key_at(int64_t place);
int64_t places_needed(const struct chain *chain);
