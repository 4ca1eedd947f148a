/* servers.h: NATS URLs as people write them: one, or several with commas between. Not installed. */
#pragma once

#include "proto/arena.h"
#include "proto/error.h"

enum { SC_SERVERS_MAX = 64 };

struct sc_servers {
    const char *urls[SC_SERVERS_MAX]; /* each as SCHEME://HOST:PORT */
    int count;
    bool asks_for_tls;

    /* From the first URL that has any, or NULL. They serve for every server, also for those that a
     * cluster tells of later. */
    const char *user, *password, *token;
};

/* The arena owns the text. Fails with `invalid`. */
SC_MUST_CHECK bool sc_servers_read(const char *list, struct sc_servers *servers,
                                   struct sc_arena *arena, struct sc_error *error);

/* The list without its users, passwords and tokens, for messages. */
struct sc_public_url {
    char text[256];
};
struct sc_public_url sc_public_url(const char *list);
