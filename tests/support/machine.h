/* machine.h: what any test program needs of the machine, whether or not it is a Check suite. */
#pragma once

#include <stdbool.h>

/* All of 127/8 is loopback, so each process has an address of its own, and no other can take a port
 * there while its server is down. The text lasts, as does the next one's. */
const char *own_address(void);

/* nats-server, which Debian installs outside an ordinary user's PATH. */
const char *broker_program(void);

bool remove_tree(const char *folder);
