/* child.h: runs an app as a process of its own, which cannot outlive the server. */
#pragma once

#include "reporting/artifacts/wanted.h"

/* Runs `program` in `folder`, with no shell and an environment that names only that folder, and
 * waits for its end. A failure's message is the tail of what it printed; its code is `unavailable`
 * if it was killed or exited with EX_TEMPFAIL, and otherwise `invalid`. */
SC_MUST_CHECK bool child_run(const char *program, const char *const *arguments, const char *folder,
                             struct wanted wanted, struct sc_error *error);
