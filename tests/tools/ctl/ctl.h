/* ctl.h: running engine-ctl in tests. All text is kept until the test ends (suite.h). */
#pragma once

#include "tests/support/responder.h"

/* With no --data or --nats but those given, and an empty default data folder. */
struct finished ctl_alone(const char *const *arguments);

/* Its standard output. It must succeed, with nothing on standard error. */
const char *ctl_ok(struct world *world, const char *const *arguments);

/* It must have ended with that status, and with `words` on standard error. */
#define assert_ended(finished, status, words)                                                      \
    assert_ended_at(finished, status, words, __FILE__, __LINE__)
void assert_ended_at(struct finished finished, int status, const char *words, const char *file,
                     int line);

/* One that runs while the test goes on. Both of its streams go to the log. */
struct background {
    GPid process;
    const char *log;
};
struct background background_start(const char *const *arguments);
struct background ctl_start(struct world *world, const char *const *arguments);
bool background_said(struct background background, const char *words);

/* Waits for the end. `out` and `err` are both the log. */
struct finished background_wait(struct background background);

/* A file in the world's folder; `content` is written as it is. */
const char *world_file(const struct world *world, const char *name, const char *content);

/* Each run of spaces as one, so that an expected row need not know its table's widths. */
const char *squeezed(const char *text);
