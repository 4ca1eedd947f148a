/* request.h: one request and its answer, as a service's handlers see them. */
#pragma once

#include <nats/nats.h>

#include "engine/runtime/db.h"
#include "proto/answer.h"
#include "proto/reader.h"

/* All of it lasts until the handler returns. */
struct request {
    natsMsg *message;
    struct db *db;
    struct sc_arena arena;
    struct sc_reader reader; /* open on the body; the handler finishes it */
    struct sc_error error;   /* the reader's too */
    cJSON *answer;           /* {"success":true}, for the handler to add to */
    size_t answer_bytes_max; /* a longer answer turns into a `too_large` refusal */
};

/* Returns false, with request->error set, to refuse. A refusal undoes no write. */
typedef bool request_handler(void *context, struct request *request);

/* Borrows the message until the close. */
void request_open(struct request *request, natsMsg *message, struct db *db,
                  size_t answer_bytes_max);
void request_close(struct request *request);

/* The answer, or the refusal, which the caller owns; NULL if the message asked for none. */
natsMsg *request_reply(struct request *request, bool accepted);

/* How many bytes the answer may still grow by. It costs as much as printing the answer. */
size_t request_room(const struct request *request);
