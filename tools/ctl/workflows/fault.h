/* fault.h: finds the place in a file that a validator's message speaks of.
 *
 * The validators are the servers' own, and their messages are all that they give: each begins with
 * its member's path (proto/reader.h), or has the line and column at which the JSON broke. */
#pragma once

#include "proto/arena.h"

struct fault {
    const char *message;
    size_t line, column; /* from 1, in characters */
    const char *excerpt; /* the line, or what is near the place, ready to print */
    const char *marker;  /* to print under it */
};

/* `text` is all of the file, and `json` its value, or absent if it is no JSON. The arena owns what
 * the fault holds. */
struct fault fault_locate(struct sc_span text, struct sc_span json, const char *message,
                          struct sc_arena *arena);
