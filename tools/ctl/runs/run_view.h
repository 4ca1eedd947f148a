/* run_view.h: a workflow run, as instances.get gives it, for people. */
#pragma once

#include "tools/ctl/table.h"

extern const struct column run_list_columns[], history_columns[];

/* All of it, with the workers' logs and the history. */
void print_run(struct sc_span run);

/* The chain, and what has been undone of it. */
void print_steps(struct sc_span run);

/* A frame: the title, above as many steps as fit around the first that has not ended. `run` may be
 * absent. */
void draw_progress(const char *title, struct sc_span run);

/* "step_failed at charge: card declined", from the three parts, of which any may be empty. */
const char *failure_text(const char *reason, const char *step, const char *message,
                         struct sc_arena *arena);
cell_format as_run_failure;

/* Of an event of the history: "charge", "undo of ship, item 3". */
cell_format as_event_step;

/* as_time(), with milliseconds. */
cell_format as_precise_time;
