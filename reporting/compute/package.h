/* package.h: an app's input, as one artifact: a tar.gz whose files are all below Input/.
 *
 * A package holds only data; the queries, the date and the parameters come with the command
 * (command.h), so one package serves any of those.
 *
 *     Input/NAME.sqlite   its tables, under their own names; what the sql app is given
 *     Input/NAME.csv      one table; what another program is given, and what a person makes
 *     Input/tables.json   optional: {TABLE: SOURCE}, the columns of CSV files
 *     Input/ore.xml       with the files that it names; what ORE is given
 */
#pragma once

#include "reporting/artifacts/store.h"

#define PACKAGE_TOP "Input"

/* In Input/, where a node writes it for a program: {as_of, parameters}. */
#define PACKAGE_JOB "job.json"

/* Of the files that hold tables, in a package and in an output; each up to a NULL. */
extern const char *const csv_endings[], *const sqlite_endings[];

/* The path of a name in the folder's Input/. The scratch owns the text. */
const char *package_path(struct scratch *folder, const char *name);

/* Makes what source_gather() made appear there as TABLE.sqlite, without a copy. */
SC_MUST_CHECK bool package_link(struct artifact_store *store, const char *key,
                                struct scratch *folder, const char *table, struct wanted wanted,
                                struct sc_error *error);

SC_MUST_CHECK bool package_unpack(struct artifact_store *store, const char *key,
                                  struct scratch *folder, struct wanted wanted,
                                  struct sc_error *error);

/* Gives the key and the size of a package or an output that is whole in the store. */
SC_MUST_CHECK bool package_examine(struct artifact_store *store, const char *key,
                                   struct wanted wanted, struct artifact *artifact,
                                   struct sc_error *error);

/* Checks a prepared package to its end, and keeps it as an artifact. `name` is a file in the
 * sources folder, which source_file_fault() has passed, or the key of an earlier run's package. */
SC_MUST_CHECK bool package_adopt(struct artifact_store *store, const char *sources_dir,
                                 const char *name, const char *as_of, struct wanted wanted,
                                 struct artifact *package, struct sc_error *error);
