/* process.h: programs that a test runs. Each dies with the test. */
#pragma once

#include "tests/support/suite.h"

/* A NULL-terminated list of arguments, written in place. */
#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `first` followed by `second`, which may be NULL. Kept until the test ends. */
const char *const *args_join(const char *const *first, const char *const *second);

/* Starts a program, which is looked for on the PATH, with its output appended to a file. */
GPid process_start(const char *const *arguments, const char *log_path);

/* Each waits for the end, and gives the exit status, or 128 plus the signal that ended it. */
int process_wait(GPid process);
int process_end(GPid process, int signal);

struct finished {
    int status;
    const char *out, *err;
};
struct finished process_run(const char *const *arguments);
