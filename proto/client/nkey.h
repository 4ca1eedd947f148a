/* nkey.h: files that hold a user's seed, alone or after a JWT. libnats can read them itself, but
 * not with a CR or a blank at a line's end, and it wants the public key beside. Not installed. */
#pragma once

#include <nats/nats.h>

#include "proto/error.h"

/* libnats 3.4 takes a signature that begins with a zero byte, as one in 256 does, for an empty one,
 * and the broker then refuses the credentials. Such an attempt to connect ends with this instead.
 */
#define SC_NKEY_WANTS_ANOTHER_NONCE NATS_MISMATCH

/* Where the first thing with the form of a user's seed begins, or NULL. */
const char *sc_nkey_find_seed(const char *text);

/* Has each connection, and reconnection, prove itself with what the file then holds: so renewed
 * credentials need no restart. Fails with `invalid`. */
SC_MUST_CHECK bool sc_nkey_use(natsOptions *options, const char *path, bool with_jwt,
                               struct sc_error *error);
