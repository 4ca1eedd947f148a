/* services.h: the synthetic workers. A subject's first token names its service. */
#pragma once

#include "engine/core/task.h"

struct response {
    struct answer answer; /* its text is static */
    int64_t after_ns;     /* or NEVER */
};

/* What becomes of a command that is sent `before_end_ns` before the traffic ends. The incident lies
 * 13 to 11 hours before that: payments fail or hang, and then the carrier has no worker. */
struct response services_respond(GRand *random, const char *subject, int64_t before_end_ns);
