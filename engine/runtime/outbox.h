/* outbox.h: requests that commit with the turn that makes them, and are repeated until answered.
 *
 * Silence, no responder, an `unavailable` refusal and a worker's `busy` are no answers. The pause
 * between repeats doubles from 250 ms to 4 s. Whoever receives the requests must be idempotent. */
#pragma once

#include "engine/runtime/service.h"

/* The table, for the service's list of migrations. */
extern const char engine_runtime_outbox_sql[];

/* This many of a subject's requests, the oldest, are under way at once, and the rest wait on disk.
 * So a subject that is dead holds up no other. */
enum { OUTBOX_WINDOW = 256 };

struct outbox;

struct outbox_request {
    const char *key;   /* replaces an unanswered request that has the same one */
    const char *after; /* NULL, or the key of a request that must be answered first */
    const char *subject;
    const char *const *headers; /* as for sc_message_new(); no value has a line break */
    struct sc_span body;
};

/* Runs in the turn that removes the request. `refusal` is NULL for any reply but a refusal;
 * `answer` is the reply's body, which is known to be JSON only if it has "success":true. */
typedef void outbox_answered(void *context, const char *key, struct sc_span answer,
                             const struct sc_error *refusal);

/* Within a turn. Sends what an earlier process left. */
struct outbox *outbox_open(struct service *service, outbox_answered *answered, void *context);

/* After service_stop(). Accepts NULL. */
void outbox_close(struct outbox *outbox);

/* Within a turn. */
void outbox_put(struct outbox *outbox, struct outbox_request request);

/* Stops repeating a request, which may have been heard already. False if there was none. */
bool outbox_withdraw(struct outbox *outbox, const char *key);

/* Within a turn, before outbox_open(): forgets what an earlier process left under such keys. */
void outbox_forget(struct db *db, const char *key_prefix);
