/* views.h: puts the guards of arithmetic.h into the views of a user's SQLite file. */
#pragma once

#include "proto/error.h"

/* Changes the file, which must be a private copy, and moves any write-ahead log beside it into it.
 * Its views can then be read only in a sandbox. */
SC_MUST_CHECK bool views_guard(const char *path, struct sc_error *error);
