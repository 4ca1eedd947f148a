/* folder.h: the only way to a file in the sources folder. */
#pragma once

#include <sys/stat.h>

#include "reporting/artifacts/file.h"

#define SOURCE_BYTES_MAX (INT64_C(2) << 30)

struct source_file {
    file_t file;
    struct stat status; /* when it was opened */
    time_t opened_at;
};

/* Opens a plain file that, once links are followed, is below the folder. The caller closes it.
 * Messages leave it to the caller to name the file. */
SC_MUST_CHECK bool folder_open(const char *folder, const char *name, struct source_file *opened,
                               struct sc_error *error);

/* The same for the file whose name is that of an open one, after links, and then `ending`. */
SC_MUST_CHECK bool folder_open_beside(const char *folder, const struct source_file *file,
                                      const char *ending, struct source_file *opened,
                                      struct sc_error *error);

/* Whether its size and time are still those of its status. */
bool folder_unchanged(const struct source_file *opened);

/* Whether nobody can have written to it since it was opened. Otherwise only its content can tell.
 */
bool folder_surely_untouched(const struct source_file *opened);

/* Fails as folder_close() does. */
bool folder_refuse_change(struct sc_error *error);

/* Closes the file, and passes on whether reading it went well. If it was written to meanwhile,
 * neither what was read nor a fault in it means anything, and this fails with `unavailable`. */
SC_MUST_CHECK bool folder_close(struct source_file *opened, bool went_well, struct sc_error *error);
