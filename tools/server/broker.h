/* broker.h: the private nats-server of a data folder.
 *
 * Of the processes that share a folder, the one that holds its lock runs the broker. The others use
 * that one, and the next to get the lock takes over, at the same address. */
#pragma once

#include "engine/runtime/host.h"

struct broker;

/* Returns once the broker takes connections; fails if it cannot be started or the host halts. Until
 * the close, a broker that dies is started again. Borrows the host. */
struct broker *broker_open(struct host *host, struct sc_error *error);

/* The broker runs without JetStream while its disk is full. Waits until it fits the disk as it is
 * now; after a fault, which may have hung its stream, until it has restarted. Accepts NULL. */
void broker_follow_disk(struct broker *broker, bool after_fault);

/* For a server on another broker: takes away the URL that would lead engine-ctl to the private one,
 * unless that is running. */
void broker_withdraw(const char *data_dir);

/* With the secret. The broker owns it. */
const char *broker_url(const struct broker *broker);

/* Stops the nats-server, if this process runs it. Accepts NULL. */
void broker_close(struct broker *broker);
