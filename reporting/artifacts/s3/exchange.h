/* exchange.h: one signed request and its reply, through libcurl. */
#pragma once

#include <curl/curl.h>

#include "reporting/artifacts/s3/client.h"
#include "reporting/artifacts/s3/credentials.h"

struct exchange {
    const char *url, *region;
    const struct credentials *credentials;
    const struct s3_request *request;
    struct wanted wanted;
    int64_t silence_ns; /* with no byte in either direction, after which it is given up */
};

enum exchange_end {
    EXCHANGE_ANSWERED, /* with whatever status */
    EXCHANGE_BROKEN,   /* by the network or the server, so another try may do better */
    EXCHANGE_SILENT,   /* the same, but it has already taken `silence_ns` */
    EXCHANGE_FAILED,   /* for a cause on this side */
};

/* Fills a zeroed reply if it is answered, and *error otherwise. The handle keeps its connection. */
enum exchange_end exchange_make(CURL *handle, const struct exchange *exchange,
                                struct s3_reply *reply, struct sc_error *error);
