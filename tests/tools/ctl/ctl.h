/* ctl.h: running engine-ctl in tests. All text is kept until the test ends (suite.h). */
#pragma once

#include "tests/support/responder.h"

/* With no --data or --nats but those given, and an empty default data folder. */
struct finished ctl_alone(const char *const *arguments);

/* Its standard output. It must succeed, with nothing on standard error. */
const char *ctl_ok(struct world *world, const char *const *arguments);

/* Against that world, while the test goes on. */
struct background ctl_start(struct world *world, const char *const *arguments);

/* A file in the world's folder; `content` is written as it is. */
const char *world_file(const struct world *world, const char *name, const char *content);

/* Each run of spaces as one, so that an expected row need not know its table's widths. */
const char *squeezed(const char *text);
