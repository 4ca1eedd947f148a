/* access.h: how a connection proves itself to the broker, and checks the broker. Not installed. */
#pragma once

#include <nats/nats.h>

#include "proto/client/stepchain.h"
#include "proto/error.h"

/* X(member, option, variable, placeholder, is a file, help), with the names of the nats CLI. */
#define SC_ACCESS_SETTINGS(X)                                                                      \
    X(user, "user", "NATS_USER", "NAME", false, "The NATS user")                                   \
    X(password, "password", "NATS_PASSWORD", "TEXT", false, "Its password")                        \
    X(token, "token", "NATS_TOKEN", "TEXT", false, "A token")                                      \
    X(creds, "creds", "NATS_CREDS", "FILE", true, "A credentials file")                            \
    X(nkey, "nkey", "NATS_NKEY", "FILE", true, "A file with an nkey's seed")                       \
    X(tlsca, "tlsca", "NATS_CA", "FILE", true, "The CA of the broker's certificate")               \
    X(tlscert, "tlscert", "NATS_CERT", "FILE", true, "A client certificate")                       \
    X(tlskey, "tlskey", "NATS_KEY", "FILE", true, "Its key")                                       \
    X(inbox_prefix, "inbox-prefix", "NATS_INBOX_PREFIX", "SUBJECT", false, "Where replies come")

/* Gives each member that is NULL the value of its variable, unless that is empty. */
void sc_access_fill_from_environment(struct sc_access *access);

/* One attempt, as by sc_link_connect(), after adding `access` to the options. Credentials in the
 * URL are used in place of its. */
natsConnection *sc_access_connect(natsOptions *options, const char *url,
                                  const struct sc_access *access, struct sc_error *error);

enum { SC_INBOX_PREFIX_BYTES_MAX = 100 };
struct sc_inbox {
    char text[SC_INBOX_PREFIX_BYTES_MAX + 32];
};

/* What all of a connection's inboxes begin with: the one that is set, or else _INBOX.USER, so that
 * permissions can keep users from each other's replies, or else _INBOX. `url` may be NULL. */
struct sc_inbox sc_inbox_prefix(const char *url, const struct sc_access *access);

/* The prefix and one more token, which cannot be guessed. */
struct sc_inbox sc_inbox_new(const struct sc_inbox *prefix);
