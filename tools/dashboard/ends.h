/* ends.h: counts of the ends of runs, which only go up.
 *
 * The rollups hold each run's latest state, so a retry takes a failure back out of them, and
 * Prometheus would read that as a restart. These count the engine's notices instead. Hearing them
 * costs something for each run, so it begins with the first scrape. Any thread may use them. */
#pragma once

#include "engine/runtime/connection.h"
#include "proto/buffer.h"

/* Past these, a type counts as "(other)". */
enum { METRIC_TYPES_MAX = 100 };

/* Borrows the connection, which must be closed before the free. That accepts NULL. */
struct ends *ends_new(struct connection *connection);
void ends_free(struct ends *ends);

/* Begins to listen, unless it has. */
void ends_listen(struct ends *ends);

/* Lists a series from 0, so that its first end shows as an increase. `like` is a JSON object with a
 * notice's type, status and failure_reason. */
void ends_expect(struct ends *ends, struct sc_span like);

/* Adds a sample of that metric for each series. */
void ends_write(struct ends *ends, const char *metric, struct sc_buffer *out);
