/* door.h: where the dashboard listens and who may come in, as dashboard/ in the data folder keeps
 * it. The process that serves holds a lock there, by which engine-ctl knows that the link leads to
 * this folder's server, and not to whoever has the port now. */
#pragma once

#include "proto/error.h"

enum { SECRET_LENGTH = 64 };

struct door {
    int lock;
    bool was_squatted; /* another program has had the address, and so perhaps the secrets */
    char url[80];
    char secret[SECRET_LENGTH + 1];
    char metrics_secret[SECRET_LENGTH + 1]; /* opens /metrics and nothing else */
};
#define DOOR_SHUT                                                                                  \
    {                                                                                              \
        .lock = -1                                                                                 \
    }

bool door_address_is_valid(const char *address);

/* Returns a listening socket, which the caller owns, or -1. With a NULL `address` it takes the
 * folder's last port of 127.0.0.1, or else any that is free. */
int door_open(struct door *door, const char *data_dir, const char *address, struct sc_error *error);

/* Accepts one that is shut. */
void door_shut(struct door *door, const char *data_dir);

/* The link that signs a browser in, which the caller frees; NULL unless a dashboard serves. */
char *door_link(const char *data_dir);
