/* load.h: reads a CSV file into a typed table. */
#pragma once

#include "reporting/artifacts/file.h"
#include "reporting/artifacts/tables.h"
#include "reporting/sources/gather.h"

/* Adds the source's table to `db`, and fills in the rows, the newest date and the warning. It may
 * make a file at `spare_path`. Messages leave it to the caller to name the file. */
SC_MUST_CHECK bool csv_load(const struct source *source, file_t file, const char *spare_path,
                            sqlite3 *db, struct wanted wanted, struct gathered *gathered,
                            struct sc_error *error);
