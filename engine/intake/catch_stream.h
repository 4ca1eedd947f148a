/* catch_stream.h: the JetStream stream that keeps starts and answers while the engine is away.
 * It gives no acknowledgements, so that a requester's only reply is the engine's. Every call here
 * blocks; one thread makes them. */
#pragma once

#include <glib.h>

#include "engine/intake/catch_upkeep.h"

struct catch_stream;

/* Makes the stream if it is not there, and begins to read at its oldest message, on a subject under
 * `inbox`. Fails with `unavailable` if that may soon succeed, and with another code if this broker
 * will not have it. */
struct catch_stream *catch_stream_open(natsConnection *nats, const char *inbox,
                                       struct sc_error *error);

bool catch_stream_is_clustered(const struct catch_stream *stream);

/* From time to time, asks for the replicas that a stream on a cluster lacks. */
void catch_stream_replicate(struct catch_stream *stream);

/* Accepts NULL. */
void catch_stream_close(struct catch_stream *stream);

struct copy {
    natsMsg *message;
    int64_t sequence, stamp;
};

/* Of struct copy; it destroys their messages. */
GArray *copies_new(void);

/* Appends the next few, in order, and says how many are behind them. After a failure, which leaves
 * no gap among those appended, only the close may follow. */
SC_MUST_CHECK bool catch_stream_read(struct catch_stream *stream, GArray *copies, uint64_t *behind,
                                     struct sc_error *error);

/* Drops what has been read, which must all have been committed. */
void catch_stream_trim(struct catch_stream *stream);
