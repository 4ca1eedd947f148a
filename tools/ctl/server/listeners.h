/* listeners.h: what the account's clients subscribe to, as the brokers tell it. Nothing is sent to
 * those subjects, since any message there would be taken for a command. */
#pragma once

#include <glib.h>

#include "tools/ctl/broker.h"

/* The subscriptions, which the caller releases. NULL if the brokers do not tell them all. */
GPtrArray *listeners_find(const struct broker *broker);

bool listeners_hear(const GPtrArray *listeners, const char *subject);
