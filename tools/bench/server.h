/* server.h: an engine under measurement, with its private broker and a connection to that. */
#pragma once

#include <glib.h>
#include <nats/nats.h>

#include "proto/arena.h"
#include "tools/bench/folders.h"
#include "tools/bench/programs.h"

struct launch {
    const char *data_dir;
    const char *program;   /* by default the real one, */
    const char *roles;     /* as the engine alone, */
    const char *retention; /* which keeps a filled folder as it is */
};

typedef struct server {
    GPid process;
    natsConnection *nats;
    const char *data_dir;
    temp_folder_t *own_folder; /* may be NULL */
} server_t;

/* Returns once it serves. It logs to bench.log in the folder, and ends if this process does. */
struct server *server_start(struct launch launch, struct sc_error *error);

/* The same on a new folder within `data_dir`, which goes when the server does. */
struct server *server_start_empty(struct launch launch, struct sc_error *error);

/* Both free it; the second as a crash would end it. */
void server_stop(struct server *server);
void server_kill(struct server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(server_t, server_stop)
