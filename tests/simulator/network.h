/* network.h: the broker, its catch stream, and the wires to it. */
#pragma once

#include "tests/simulator/packet.h"

void network_begin(void);
void network_end(void);

/* From a client or a worker: it may be lost, repeated or held up. */
void network_send(struct packet packet);

/* From the engine. */
void network_carry_echo(struct packet packet);
void network_carry_command(const struct command *command);

bool network_is_up(void);
void network_break(void);

/* Of struct packet: all that the stream has kept. A sequence number is its place, from 1. */
const GPtrArray *network_stream(void);
