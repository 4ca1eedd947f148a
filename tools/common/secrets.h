/* secrets.h: keeps what a command line was given from other users, who can list processes. */
#pragma once

#include <glib.h>

/* Returns a copy to parse, and overwrites in `argv` any password, token or secret of a URL.
 * It goes on past "--", after which the shells' completion passes all that has been typed. */
GStrv conceal_arguments(char **argv);
