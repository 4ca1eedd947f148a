/* process.h: the real engine, from its subjects down to SQLite, as a process that can be killed. */
#pragma once

#include "tests/simulator/packet.h"

/* Around all trials. Each leaves the database as it found it. */
void process_open_disk(void);
void process_close_disk(void);

void process_begin(void);
void process_end(void);

/* It is started again a little later. */
void process_kill(void);
bool process_is_up(void);

/* From the network. */
void process_receive(struct packet *packet);
void process_stream_grew(void);
void process_change_link(bool up);

/* A request that nothing can disturb, to a process that is up. The answer is the trial's. */
struct sc_span process_ask(const char *subject, const char *body);
