/* settings.h: which S3 bucket holds the artifacts, and how it is reached. None of it is secret. */
#pragma once

#include "proto/error.h"
#include "proto/times.h"

struct s3_settings {
    const char *bucket;           /* NAME or NAME/PREFIX, with or without s3://; NULL for none */
    const char *endpoint;         /* http(s)://HOST[:PORT]; it has no default */
    const char *region;           /* NULL for s3_region()'s choice */
    const char *credentials_file; /* NULL for the usual places (credentials.h) */
    int64_t patience_ns;          /* for which a step waits out a fault */
    int cache_mib;
};

#define S3_DEFAULTS ((struct s3_settings){.patience_ns = 5 * SC_MINUTE, .cache_mib = 4096})

/* Uses no network. Whatever passes needs no escaping in a URL. */
SC_MUST_CHECK bool s3_settings_check(const struct s3_settings *settings, struct sc_error *error);

const char *s3_region(const struct s3_settings *settings);

/* The bucket's name, and then its prefix, which is empty or ends in a slash. The caller frees the
 * two with g_strfreev(). */
char **s3_name_and_prefix(const struct s3_settings *settings);
