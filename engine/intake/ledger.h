/* ledger.h: the messages that were heard as they were published, and whose copies are still to come
 * from the catch stream. A message is known by its digest. */
#pragma once

#include <nats/nats.h>

#include "engine/runtime/db.h"

/* Past this many, a durable entry is only a row, and any other is forgotten. */
enum { LEDGER_HELD_MAX = 100000 };

struct ledger;

/* Instants here are monotonic. Loads what an earlier process awaited. */
struct ledger *ledger_new(struct db *db, int64_t now_ns);

/* Accepts NULL. */
void ledger_free(struct ledger *ledger);

/* An entry that is not durable only saves judging the copy, and may be forgotten. */
void ledger_await_copy(struct ledger *ledger, natsMsg *message, bool durable, int64_t now_ns);

/* Whether this copy was awaited; if so, it no longer is. */
bool ledger_strike(struct ledger *ledger, natsMsg *copy);

/* Gives up on the copies of what was heard before then, which the stream must have lost: they would
 * swallow a later message with the same text. */
void ledger_expire(struct ledger *ledger, int64_t before_ns);
