/* webhook.h: the HTTP endpoints that the server's configuration names, and one POST to one.
 *
 * A URL is often its own secret, so no message from here quotes any part of one. */
#pragma once

#include "proto/error.h"
#include "proto/span.h"

enum { WEBHOOKS_MAX = 32 };

/* Borrows its text. */
struct webhook {
    const char *name, *url;
    const char *authorization; /* the header's value; may be NULL */
    const char *body;          /* "notice" or NULL for all of it, or "text" for only that member */
};

/* A zeroed list is empty. */
struct webhooks {
    struct webhook all[WEBHOOKS_MAX];
    int count;
};

/* A webhook to fill in. Once all are, check them. */
struct webhook *webhooks_add(struct webhooks *webhooks, const char *name, struct sc_error *error);
SC_MUST_CHECK bool webhooks_check(const struct webhooks *webhooks, struct sc_error *error);

/* -1 if there is none. */
int webhooks_find(const struct webhooks *webhooks, const char *name);

/* Blocks for 10 seconds at most. True only for a status of 2xx. */
SC_MUST_CHECK bool webhook_post(const struct webhook *webhook, const char *id,
                                struct sc_span notice, struct sc_error *error);
