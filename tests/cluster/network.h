/* network.h: hosts on one switch. Each is a network namespace, and so is the switch, to which this
 * process moves: nothing here can reach, or be reached from, the machine's own network. */
#pragma once

#include "tests/chaos/chaos.h"

struct station {
    int space; /* a descriptor of its namespace */
    char port[16], address[16];
};

/* Before there is another thread. False, with errno, where a user may make no namespaces. */
bool network_open(void);

struct station network_add_station(void);

/* Puts that file in the place of /etc/hosts, for this process and those that it starts. */
void network_use_names(const char *path);

/* As a pulled cable beyond the first switch: packets vanish, and neither side is told. */
void network_cut(const struct station *station);
void network_mend(const struct station *station);
