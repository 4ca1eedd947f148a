/* folders.h: where measurements are made, which is never among real runs. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/error.h"

/* The engine's. The caller frees it. */
char *database_path(const char *data_dir);

/* Makes the folder if need be. Fails if it has an engine's database. */
SC_MUST_CHECK bool check_unused(const char *data_dir, struct sc_error *error);

/* Notes the command of engine-bench that filled the folder, which begins with its task. */
SC_MUST_CHECK bool mark_as_synthetic(const char *data_dir, const char *command,
                                     struct sc_error *error);
bool is_synthetic(const char *data_dir, const char *task);

/* The path of a new folder within `parent`. Freeing it removes the folder and all in it. */
typedef char temp_folder_t;
temp_folder_t *temp_folder_new(const char *parent, struct sc_error *error);
void temp_folder_free(temp_folder_t *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(temp_folder_t, temp_folder_free)

/* Finds the first value of a query on the engine's database, or 0 if it has no row. */
SC_MUST_CHECK bool look_up(const char *data_dir, int64_t *found, struct sc_error *error,
                           const char *format, ...) SC_PRINTF(4, 5);
