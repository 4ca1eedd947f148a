/* site.h: what the dashboard's handlers share, and the handlers. Any number run at once. */
#pragma once

#include <stdatomic.h>

#include "engine/runtime/connection.h"
#include "proto/arena.h"
#include "tools/dashboard/door.h"
#include "tools/dashboard/http.h"

struct site {
    const char *data_dir, *host_name;
    struct sc_inbox inbox_prefix;
    struct door door;
    struct connection *connection;
    atomic_int downloads; /* being made */
};

/* Sends a request once. Gives the answer, in the arena, if it is a success; or the absent span. */
struct sc_span site_ask(struct site *site, const char *subject, struct sc_span body,
                        struct sc_arena *arena, struct sc_error *error);

/* Either responds, or fails. */
typedef bool site_handler(struct site *site, struct exchange *exchange, struct sc_error *error);
site_handler serve_asset, serve_vocabulary, serve_relay, serve_download, serve_metrics,
    serve_health;

#define RELAY_PATH "/api/"
