/* server.h: an engine under measurement, with its private broker and a connection to that. */
#pragma once

#include <glib.h>
#include <nats/nats.h>

#include "proto/arena.h"

/* Where the programs are built, seen from engine-bench. */
#define REAL_SERVER "../engine-server"
#define SERVER_WITHOUT_ROLLUPS "engine-server-without-rollups"

/* Of such a program. The caller frees it. */
char *built_path(const char *program);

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
} server_t;

/* Returns once it serves. It logs to bench.log in the folder, and ends if this process does. */
struct server *server_start(struct launch launch, struct sc_error *error);

/* Both free it; the second as a crash would end it. */
void server_stop(struct server *server);
void server_kill(struct server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(server_t, server_stop)

/* Of all its threads so far, without the broker's. */
int64_t server_cpu_ns(const struct server *server);

/* Resident, at its highest so far; likewise. */
double server_peak_mb(const struct server *server);

/* Runs `engine-ctl bench` with these options for one round, and gives its figures for the engine,
 * which the arena owns; or the absent span. */
struct sc_span server_load(struct server *server, const char *options, struct sc_arena *arena,
                           struct sc_error *error);
