/* server.h: an engine under measurement, with its private broker and a connection to that. */
#pragma once

#include <glib.h>

#include "proto/client/link.h"

/* Where the programs are built, seen from engine-bench. */
#define REAL_SERVER "../engine-server"
#define SERVER_WITHOUT_ROLLUPS "engine-server-without-rollups"

/* A retention that keeps a filled folder as it is. */
#define KEEP_ALL "3650d"

typedef struct server {
    GPid process;
    natsConnection *nats;
} server_t;

/* Returns once it serves. It logs to bench.log in the folder, and ends if this process does. */
struct server *server_start(const char *program, const char *data_dir, const char *retention,
                            struct sc_error *error);
void server_stop(struct server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(server_t, server_stop)

/* The answer, which the arena owns, if it is a success; otherwise the absent span. */
struct sc_span server_ask(struct server *server, const char *subject, const char *body,
                          struct sc_arena *arena, struct sc_error *error);

/* Of all its threads so far, without the broker's. */
int64_t server_cpu_ns(const struct server *server);
