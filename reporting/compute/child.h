/* child.h: runs an app as a process group of its own, none of which can outlive the server. */
#pragma once

#include <glib.h>

#include "reporting/artifacts/wanted.h"

struct child {
    const char *const *command;     /* the file to run, and then the arguments from the zeroth */
    const char *const *environment; /* NAME=VALUE, up to a NULL; may be NULL */
    const char *folder;             /* in which it runs */
    int64_t time_ns;
    int64_t memory_bytes; /* for each of its processes; 0 for no limit */
};

/* Runs it with no shell and nothing of the server's environment, and waits for its end. Leaves the
 * tail of what it printed in `tail`, and in the message of a failure, whose code is `unavailable`
 * if it was killed or exited with EX_TEMPFAIL, `too_large` if its time ran out, or `invalid`. */
SC_MUST_CHECK bool child_run(const struct child *child, struct wanted wanted, GString *tail,
                             struct sc_error *error);

enum { CHILD_TAIL_BYTES_MAX = 800 };

/* Cuts text down to its last lines, as UTF-8 with no control characters. */
void child_tidy_tail(GString *tail);
