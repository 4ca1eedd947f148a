/* scratch.h: a folder for unfinished work. It is locked while its maker lives, so that any process
 * can tell what a killed one left from what is in use. */
#pragma once

#include <glib.h>

#include "proto/error.h"

typedef struct scratch scratch_t;

/* Makes a folder in `parent`, and first removes those there that nobody holds. */
struct scratch *scratch_new(const char *parent, struct sc_error *error);

/* The path of a name in the folder; "" gives the folder. The scratch owns the text. */
const char *scratch_path(struct scratch *scratch, const char *name);

/* Removes the folder with all that is in it. Accepts NULL. */
void scratch_free(struct scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scratch_t, scratch_free)
