/* controls.h: what an operator sets about dispatch, and what outlasts a restart: pauses and rates.
 */
#pragma once

#include "engine/drive/runner.h"

void controls_load(struct runner *runner);

/* A NULL type is every type, and those that are defined later. */
void controls_set_paused(struct runner *runner, const char *type, bool paused);
bool controls_all_paused(const struct runner *runner);

/* `rate` is NULL for none, or has passed sc_rate_parse(). */
void controls_set_rate(struct runner *runner, const char *subject, const char *rate);

/* The arena owns it. NULL for none. */
const char *controls_rate(const struct runner *runner, const char *subject, struct sc_arena *arena);

void controls_save_rates(struct runner *runner);
