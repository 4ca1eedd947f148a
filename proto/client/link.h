/* link.h: libnats as every part of Stepchain uses it. Not installed. */
#pragma once

#include <nats/nats.h>

#include "proto/error.h"

/* Options that reconnect for ever, notice a dead broker within seconds, and never block a
 * publisher for long. `url` is as for sc_servers_read(). `name` shows in the broker's monitoring.
 * The caller destroys them. */
natsOptions *sc_link_options(const char *url, const char *name, struct sc_error *error);

/* One attempt. Fails with `unavailable` if the broker cannot be reached, and with `invalid` if
 * trying again cannot help: refused credentials or certificates. The caller destroys it. */
natsConnection *sc_link_connect(natsOptions *options, const char *url, struct sc_error *error);

/* What libnats has to say of the call on this thread that has just failed so. */
struct sc_link_cause {
    char text[400];
};
struct sc_link_cause sc_link_cause(natsStatus status);

bool sc_link_is_up(natsConnection *connection);

/* Whether it was given, or has been told of, more servers than one. */
bool sc_link_knows_several(natsConnection *connection);

/* For a program that is about to exit, and has no more use for libnats or OpenSSL. */
void sc_link_shut_down(void);
