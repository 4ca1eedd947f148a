/* arrival.h: whether a source's file is there, and whoever writes it has finished.
 *
 * Half a file is often a good file with fewer rows, so its content cannot tell. A file is finished
 * when no process has it open for writing and it has not changed for the source's `settle`. */
#pragma once

#include "reporting/sources/folder.h"
#include "reporting/sources/source.h"

/* Opens the file, for the caller to close. Fails with `not_found` if it has not come, and with
 * `conflict` while it is being written. Messages leave it to the caller to name the file. */
SC_MUST_CHECK bool arrival_open(const struct source *source, const char *folder, const char *name,
                                struct source_file *opened, struct sc_error *error);

/* The same for a file that is no source, such as a template's, and so has no `settle`. */
SC_MUST_CHECK bool arrival_open_other(const char *folder, const char *name,
                                      struct source_file *opened, struct sc_error *error);

/* When the file last changed, or for SQLite its write-ahead log, if that is later. */
int64_t arrival_modified_ns(const struct source *source, const char *folder,
                            const struct source_file *opened);
