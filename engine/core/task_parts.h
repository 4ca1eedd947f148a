/* task_parts.h: what the three files of the task machine share. */
#pragma once

#include "engine/core/run.h"

#define NO_REBUFF SC_EVENT_STARTED /* which is 0 */

static inline int64_t task_clock(const struct task *task, const struct decision *decision)
{
    return pace_clock(task->run->pace, decision->now);
}

/* Both take `message`. A task that goes round and round for long stops being noted. */
void task_set_message(struct task *task, char *message);
void task_note(struct task *task, enum sc_event event, char *message, struct decision *decision);

void task_end_rebuffs(struct task *task, struct decision *decision);

/* Unless it is running already. */
void task_start_deadline(struct task *task, const struct decision *decision);

/* Each sets when the command is sent again: after a silence, a failure or a rebuff. */
void task_await_sign_of_life(struct task *task, const struct decision *decision);
void task_time_backoff(struct task *task, int spent, const struct decision *decision);
void task_time_resend(struct task *task, const struct decision *decision);
