/* lone_engine.h: the real engine and its database, with no broker, no thread and a clock that
 * stands still. Each call is a turn, which must commit. */
#pragma once

#include <nats/nats.h>

#include "proto/span.h"

/* The database is empty at each beginning. `sent` owns each message that is not a reply. */
void lone_engine_begin(void (*sent)(natsMsg *message));
void lone_engine_end(void);
void lone_engine_restart(void);

/* `headers` are lines as on the wire. The caller destroys the reply, which is NULL for none. */
natsMsg *lone_engine_hear(const char *subject, struct sc_span headers, struct sc_span body);

void lone_engine_pass(int64_t duration_ns);
