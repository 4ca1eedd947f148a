/* stream.h: the catch stream, as the brokers tell of it. For the main thread. */
#pragma once

#include "tests/cluster/site.h"

/* Waits until the engine reads it and all three replicas are current, and gives its leader. */
struct machine *await_replicas(void);

void await_other_leader(const struct machine *lost);

/* A plain publish, while the engine is down. Returns once the stream has it. */
void publish_to_stream(const char *subject, const char *body);

void stream_close(void);
