/* command_line.h: from the arguments to a verb with checked options and operands. */
#pragma once

#include "tools/ctl/ctl.h"

/* Fills in the verb, operands and flags, which borrow `argv`. `VERB --help` becomes `help VERB`.
 * On failure the verb is set if it was recognised. */
SC_MUST_CHECK bool command_line_parse(struct ctl *ctl, int argc, char **argv,
                                      struct sc_error *error);
