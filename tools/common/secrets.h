/* secrets.h: keeps what a command line was given from other users, who can list processes. */
#pragma once

#include <glib.h>

/* Returns a copy to parse, and overwrites in `argv` any password, token or secret of a URL. */
GStrv conceal_arguments(char **argv);
