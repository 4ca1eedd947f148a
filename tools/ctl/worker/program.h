/* program.h: a step's handler that is a program: what it is given, and what its end means. */
#pragma once

#include <glib.h>

#include "proto/client/stepchain.h"

/* It does not change while handlers run. */
struct program {
    GStrv command; /* as for a subprocess */
    GStrv environment;
    int64_t grace_ns;
};

/* Its context is a program. */
sc_handler program_serve;
