/* listeners.h: what the account's clients subscribe to, as the brokers tell it. Nothing is sent to
 * those subjects, since any message there would be taken for a command. */
#pragma once

#include <glib.h>

#include "proto/client/link.h"

/* The subscriptions, which the caller releases. NULL if the brokers do not tell them all. */
GPtrArray *listeners_find(natsConnection *nats);

bool listeners_hear(const GPtrArray *listeners, const char *subject);
