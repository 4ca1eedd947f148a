/* subprocess.h: runs a program to its end, with no shell, as a process group that outlives neither
 * the call nor this process, even after a kill -9. Any number of threads may do so at once. */
#pragma once

#include <stdint.h>

#include "proto/error.h"
#include "proto/span.h"

enum subprocess_stream { SUBPROCESS_OUT, SUBPROCESS_ERR, SUBPROCESS_STREAMS };

struct subprocess {
    const char *const *command; /* the file to run, and then the arguments from the zeroth */
    const char *const *environment;
    const char *folder; /* in which it runs; NULL for the caller's */
    struct sc_span input;
    int64_t memory_bytes; /* for each of its processes; 0 for no limit */
    int64_t grace_ns;     /* between SIGTERM and SIGKILL */

    /* Both are called on the caller's thread. `wanted` is asked often, until it says no. */
    void (*hear)(void *context, enum subprocess_stream stream, struct sc_span bytes);
    bool (*wanted)(void *context);
    void *context;
};

struct subprocess_end {
    int status;   /* as waitpid() gives it */
    bool stopped; /* for being unwanted, so that neither its status nor its output means much */
};

/* Fails only if the program cannot be started. */
SC_MUST_CHECK bool subprocess_run(const struct subprocess *program, struct subprocess_end *end,
                                  struct sc_error *error);
