/* follow.h: running a page's commands with the programs of this build: the script `follow`. */
#pragma once

#include "tests/support/process.h"

/* The output of the page's blocks, and then of the commands in `afterwards`, all of which must
 * succeed. Each run of spaces in it is one. */
const char *follow(const char *page, const char *const *blocks, const char *afterwards);
