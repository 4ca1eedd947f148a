/* engine.h: the role that runs workflows. */
#pragma once

#include "engine/runtime/host.h"
#include "proto/times.h"

struct engine;

struct engine_settings {
    /* The window: the most that may be unanswered on one subject. */
    int window_commands;
    int window_mib;

    int run_memory_mib; /* past this, idle runs are parked on disk */

    int64_t retention_ns; /* how long a finished run is kept */

    /* A valid definition that is to be there by the first answer, or NULL. */
    const char *built_in;
};
#define ENGINE_DEFAULTS                                                                            \
    ((struct engine_settings){.window_commands = 1024,                                             \
                              .window_mib = 16,                                                    \
                              .run_memory_mib = 64,                                                \
                              .retention_ns = 30 * SC_DAY})

/* If the data folder has a file of this name, the engine pauses every type and removes the file. */
#define ENGINE_PAUSE_MARKER "start-paused"

/* Takes its files in the data folder, and uses no network. Borrows the host until the close. */
struct engine *engine_open(struct host *host, const struct engine_settings *settings,
                           struct sc_error *error);

/* Waits for the broker, and returns once it is serving on threads of its own. */
SC_MUST_CHECK bool engine_start(struct engine *engine, struct sc_error *error);

/* Whether or not it has started. Accepts NULL. */
void engine_close(struct engine *engine);
