/* app.h: a program that a node's own configuration names, or the built-in sql app, and how it is
 * run on a command. No message can name a program. */
#pragma once

#include "proto/times.h"
#include "reporting/artifacts/store.h"
#include "reporting/compute/command.h"

/* The deadline of submit_compute. */
#define APP_TIME_MAX (4 * SC_HOUR)

/* Whatever is zero has its default. */
struct app {
    const char *name;
    const char *program;            /* a path, or a name on the server's PATH; NULL for sql */
    const char *const *arguments;   /* up to a NULL */
    const char *const *environment; /* NAME=VALUE, up to a NULL */
    int slots;
    int64_t time_ns;
    int memory_mib;
};

/* Whether it could run, so that a node with a faulty configuration does not start. */
SC_MUST_CHECK bool app_check(const struct app *app, struct sc_error *error);

/* Runs it in a folder that has Input/, and leaves Output/ there. Notes chance (chance.h) unless the
 * same input is sure to give the same output. */
SC_MUST_CHECK bool app_run(const struct app *app, const struct compute_command *command,
                           struct scratch *work, struct wanted wanted, struct sc_error *error);
