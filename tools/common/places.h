/* places.h: where engine-server and engine-ctl find each other. The caller frees all text. */
#pragma once

#include "proto/error.h"

/* The one user of a private broker, by which its URL is known. */
#define PRIVATE_BROKER_USER "stepchain-private"

/* Where --data is not given: $XDG_DATA_HOME/stepchain. */
char *default_data_dir(void);

/* The file in which a server keeps the URL of its private broker, with the secret. */
char *private_url_path(const char *data_dir);

/* What that file holds, or NULL. The broker may be gone. */
char *private_url(const char *data_dir);

/* It is that of some data folder's private broker, as `engine-ctl env` leaves in a shell. */
bool is_private_url(const char *url);

/* The folder that is there while a restore is under way, or after one was cut short. */
char *restore_staging_path(const char *data_dir);

/* Fails if it is there. */
SC_MUST_CHECK bool check_not_restoring(const char *data_dir, struct sc_error *error);
