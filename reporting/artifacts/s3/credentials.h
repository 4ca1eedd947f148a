/* credentials.h: the keys that sign requests. They come from the environment or a file, and never
 * from the network. No message quotes them. */
#pragma once

#include <glib.h>

#include "proto/error.h"

typedef struct credentials {
    char *key_id, *secret;
    char *token; /* NULL unless the keys are temporary */
} credentials_t;

/* Fills zeroed credentials from `file`; or for NULL from $AWS_ACCESS_KEY_ID and its fellows, else
 * $AWS_SHARED_CREDENTIALS_FILE, else ~/.aws/credentials. $AWS_PROFILE picks a file's section. The
 * caller clears them in any case. */
SC_MUST_CHECK bool credentials_find(struct credentials *credentials, const char *file,
                                    struct sc_error *error);

void credentials_clear(struct credentials *credentials);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(credentials_t, credentials_clear)
