/* nkey.h: a user's public nkey, which libnats wants to be given beside the seed. Not installed. */
#pragma once

#include "proto/error.h"

struct sc_nkey {
    char text[57];
    bool follows_jwt; /* as in a credentials file */
};

/* Where the first thing with the form of a user's seed begins, or NULL. */
const char *sc_nkey_find_seed(const char *text);

/* Of the seed in that file, which may be a credentials file. Fails with `invalid`. */
SC_MUST_CHECK bool sc_nkey_read(const char *path, struct sc_nkey *nkey, struct sc_error *error);
