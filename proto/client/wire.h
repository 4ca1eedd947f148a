/* wire.h: the small pieces of the contract that several parts of libstepchain read or write. Not
 * installed. */
#pragma once

#include "proto/buffer.h"
#include "proto/client/message.h"

/* {"NAME":"ID"} */
void sc_write_lookup(struct sc_buffer *body, const char *name, const char *id);

bool sc_member_is_true(struct sc_span object, const char *name);

/* Of the answer to a heartbeat or a check. */
bool sc_says_unwanted(struct sc_span answer);

/* At most `max`; the fallback if the header is absent or no positive number. */
int64_t sc_header_number(natsMsg *message, const char *name, int64_t max, int64_t fallback);
