/* catch_upkeep.h: what the engine asks of JetStream about the catch stream. Every call blocks.
 * A failure is `unavailable` if it may soon pass, and has another code if this broker will not
 * have the stream. */
#pragma once

#include <nats/nats.h>

#include "proto/error.h"

#define CATCH_STREAM "STEPCHAIN_CATCH"

enum { CATCH_API_TIMEOUT_MS = 1500 };

struct catch_state {
    uint64_t last_sequence; /* 0 if it holds nothing */
    bool is_clustered, lacks_replicas;
};

/* Says that the stream cannot be read, and why. Returns false. */
bool catch_fail(enum sc_code code, const char *cause, struct sc_error *error);

/* As the stream's leader has it. Fails unless that is in touch with most of the replicas. */
SC_MUST_CHECK bool catch_look(natsConnection *nats, struct catch_state *state,
                              struct sc_error *error);

/* The same, but makes the stream if it is not there: with three replicas where they can be had. */
SC_MUST_CHECK bool catch_ensure(natsConnection *nats, struct catch_state *state,
                                struct sc_error *error);

/* Raises it to three replicas, and keeps whatever else an operator has set. */
SC_MUST_CHECK bool catch_replicate(natsConnection *nats, struct sc_error *error);

/* A reader from the oldest message on. The caller frees the subject on which it takes pulls.
 * Lowers *batch to the most messages that the broker lets one pull ask for. */
char *catch_add_reader(natsConnection *nats, unsigned *batch, struct sc_error *error);

bool catch_drop_before(natsConnection *nats, uint64_t sequence);
