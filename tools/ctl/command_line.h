/* command_line.h: from the arguments to a verb with checked options and operands. */
#pragma once

#include "tools/ctl/ctl.h"

/* Fills in the verb, operands and flags, which borrow `argv`. `VERB --help` becomes `help VERB`.
 * On failure the verb is set if it was recognised. */
SC_MUST_CHECK bool command_line_parse(struct ctl *ctl, int argc, char **argv,
                                      struct sc_error *error);

/* Where a line has got to at its end. */
struct line_state {
    const char *name;            /* the verb's words so far, or NULL */
    const struct flag *awaiting; /* the flag whose value comes next, or NULL */
    bool options_ended;
};

/* The same for the arguments of a line that is being typed, passing over any fault. It replaces
 * the verb and the operands, and adds to the flags. */
struct line_state command_line_parse_unfinished(struct ctl *ctl, const GPtrArray *words);
