/* address.h: the port and the secret of a private broker, which its data folder keeps as a URL. */
#pragma once

#include "proto/error.h"

struct address {
    unsigned port;
    char secret[65];
};

/* False if the folder has none. */
bool address_recall(struct address *address, const char *data_dir);

/* Keeps the folder's address if its port is free, so that clients reconnect; else makes one. */
SC_MUST_CHECK bool address_choose(struct address *address, const char *data_dir,
                                  struct sc_error *error);

/* Writes a configuration for nats-server at `config_path`, and the folder's URL. Only their owner
 * can read them. */
SC_MUST_CHECK bool address_save(const struct address *address, const char *data_dir,
                                const char *config_path, struct sc_error *error);

/* The caller frees it. */
char *address_url(const struct address *address);
