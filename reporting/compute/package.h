/* package.h: an app's input, as one artifact: a tar.gz whose files are all below Input/.
 *
 * For the sql app a package holds only tables; the queries and the date come with the command
 * (command.h), so one package serves any queries.
 *
 *     Input/NAME.sqlite   its tables, under their own names; what package_write() makes
 *     Input/NAME.csv      one table; what a person makes
 *     Input/tables.json   optional: {TABLE: SOURCE}, the columns of CSV files
 */
#pragma once

#include "reporting/artifacts/store.h"

#define PACKAGE_TOP "Input"

struct package_table {
    const char *name; /* "trades" */
    const char *key;  /* of what source_gather() made */
};

/* The same tables give the same artifact. */
SC_MUST_CHECK bool package_write(struct artifact_store *store, const struct package_table *tables,
                                 size_t count, struct wanted wanted, struct artifact *package,
                                 struct sc_error *error);

/* Checks a prepared package to its end, and keeps it as an artifact. `name` is a file in the
 * sources folder, which source_file_fault() has passed, or the key of an earlier run's package. */
SC_MUST_CHECK bool package_adopt(struct artifact_store *store, const char *sources_dir,
                                 const char *name, const char *as_of, struct wanted wanted,
                                 struct artifact *package, struct sc_error *error);
