/* engine.h: the role that runs workflows. */
#pragma once

#include "engine/runtime/host.h"

struct engine;

/* The window: the most that may be unanswered on one subject. */
struct engine_settings {
    int window_commands;
    int window_mib;
};
#define ENGINE_DEFAULTS ((struct engine_settings){.window_commands = 1024, .window_mib = 16})

/* Takes its files in the data folder, and uses no network. Borrows the host until the close. */
struct engine *engine_open(struct host *host, const struct engine_settings *settings,
                           struct sc_error *error);

/* Waits for the broker, and returns once it is serving on threads of its own. */
SC_MUST_CHECK bool engine_start(struct engine *engine, struct sc_error *error);

/* Whether or not it has started. Accepts NULL. */
void engine_close(struct engine *engine);
