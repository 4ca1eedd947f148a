/* rerun.h: a new instance for the date and the parameters of one that has ended. It supersedes the
 * old one when it completes, and not before, so a rerun that fails takes no numbers away. */
#pragma once

#include "reporting/role.h"

/* Within a turn, with the role as its context. */
request_handler rerun_hear;
