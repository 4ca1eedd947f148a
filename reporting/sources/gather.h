/* gather.h: reads a source into an artifact: a SQLite file with one typed table, which is named
 * after the source. The same rows give the same artifact.
 *
 * A message names the file as the definition does and, where it can, the line and the column. */
#pragma once

#include "reporting/sources/gathered.h"
#include "reporting/sources/source.h"

/* For a source with a file. Fails with `not_found` if that has not come, and with `conflict` while
 * it is being written. */
SC_MUST_CHECK bool source_gather(const struct source *source, const struct gathering *gathering,
                                 struct gathered *gathered, struct sc_error *error);

/* Fails as that would for those two reasons, but reads nothing. */
SC_MUST_CHECK bool source_arrived(const struct source *source, const struct gathering *gathering,
                                  int64_t *modified_ns, struct sc_error *error);

/* Another report's table. */
struct upstream_table {
    const char *version; /* changes whenever its rows may have */

    /* Puts it in `db` under its own name, and declares the source's columns if it has none. */
    bool (*fetch)(void *context, struct source *source, sqlite3 *db, struct sc_error *error);
    void *context;
};

SC_MUST_CHECK bool source_gather_table(const struct source *source,
                                       const struct upstream_table *upstream,
                                       const struct gathering *gathering, struct gathered *gathered,
                                       struct sc_error *error);

/* What messages call the source: its file, or its report and table. The caller frees it. */
char *source_origin(const struct source *source, const char *as_of);
