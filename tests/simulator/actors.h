/* actors.h: the clients, the workers and the operator. */
#pragma once

#include "tests/simulator/packet.h"

/* Has them act at random until it is calm. */
void actors_begin(void);

/* Takes a struct command. */
void worker_receive(void *context);

/* Once it is calm: resumes what is paused, and signals what waits. */
void actors_tidy_up(void);
