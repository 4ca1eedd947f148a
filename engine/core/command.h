/* command.h: what a task sends. A command is derived from the run each time, never stored. */
#pragma once

#include "engine/core/task.h"
#include "proto/buffer.h"

/* Appends the command's body, or a child's request, to the empty `body`, or else says why it cannot
 * be sent. A compensation always can: it leaves out the payloads that do not fit. */
enum sc_reason command_build(const struct task *task, size_t bytes_max, struct sc_buffer *body,
                             struct sc_error *error);

/* What a pointer into the run finds when it is that task's turn, or the absent span. */
struct sc_span pointer_follow(const struct pointer *pointer, const struct task *task);
