/* relay.h: a way to the suite's S3 server that goes wrong when it is told to. A test has one. */
#pragma once

#include "tests/reporting/artifacts/s3_server.h"

enum harm {
    ANSWERS_ITSELF, /* and passes nothing on */
    STAYS_SILENT,
    ONLY_COUNTS,
    LOSES_REPLY,    /* closes the connection when the server answers */
    CUTS_REPLY,     /* the same, some way into a long one */
    GARBLES_REPLY,  /* one byte, some way into a long one */
    GARBLES_REQUEST /* the same */
};

struct mishap {
    const char *request; /* a regular expression for the request's line */
    enum harm harm;
    const char *status, *body; /* of its own answer */
};

/* Starts it, and gives settings that lead through it. */
struct s3_settings relay_open(struct s3_settings settings);

/* For that many requests; -1 for all, and 0 for no more. */
void relay_harm(struct mishap mishap, int times);

/* How many requests have been harmed. */
int relay_harmed(void);
