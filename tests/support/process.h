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

/* It must have ended with that status, and with `words` on standard error. */
#define assert_ended(finished, status, words)                                                      \
    assert_ended_at(finished, status, words, __FILE__, __LINE__)
void assert_ended_at(struct finished finished, int status, const char *words, const char *file,
                     int line);

/* Runs a script in a folder, as a user would type it. It must succeed. Returns what it printed. */
const char *shell(const char *folder, const char *script);

/* One that runs while the test goes on. Both of its streams go to the log. */
struct background {
    GPid process;
    const char *log;
};
struct background background_start(const char *const *arguments);
bool background_said(struct background background, const char *words);

/* Waits for the end. `out` and `err` are both the log. */
struct finished background_wait(struct background background);

/* The most that a running one has had resident. */
long process_peak_mib(GPid process);
