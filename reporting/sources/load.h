/* load.h: reads a CSV file into a typed table. */
#pragma once

#include "reporting/artifacts/file.h"
#include "reporting/artifacts/tables.h"
#include "reporting/sources/gather.h"

/* Adds the source's table to `db`, from a file in UTF-8. Here and in the readers of the other
 * formats, messages leave it to the caller to name the file. */
SC_MUST_CHECK bool csv_read(const struct source *source, file_t file, sqlite3 *db,
                            struct wanted wanted, struct gathered *gathered,
                            struct sc_error *error);

/* The same for a file that comes in a prepared package, in the source's encoding. It may make a
 * file at `spare_path`. */
SC_MUST_CHECK bool csv_load(const struct source *source, file_t file, const char *spare_path,
                            sqlite3 *db, struct wanted wanted, struct gathered *gathered,
                            struct sc_error *error);
