/* folders.h: where measurements are made, which is never among real runs. */
#pragma once

#include <glib.h>

#include "proto/error.h"

/* Makes the folder if need be. Fails if it has an engine's database. */
SC_MUST_CHECK bool check_unused(const char *data_dir, struct sc_error *error);

/* Notes the command of engine-bench that filled the folder, which begins with its task. */
SC_MUST_CHECK bool mark_as_synthetic(const char *data_dir, const char *command,
                                     struct sc_error *error);
bool is_synthetic(const char *data_dir, const char *task);

/* The path of a new folder within `parent`. Freeing it removes the folder and all in it. */
typedef char scratch_t;
scratch_t *scratch_new(const char *parent, struct sc_error *error);
void scratch_free(scratch_t *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scratch_t, scratch_free)

/* What the program printed, for the caller to free; or NULL if it failed. */
char *output_of(const char *const *arguments, struct sc_error *error);

SC_MUST_CHECK bool run_program(const char *const *arguments, struct sc_error *error);
#define RUN(error, ...) run_program((const char *const[]){__VA_ARGS__, NULL}, error)
