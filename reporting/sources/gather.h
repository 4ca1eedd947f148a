/* gather.h: reads a source's file into an artifact: a SQLite file with one typed table, which is
 * named after the source. The same rows give the same artifact. */
#pragma once

#include "reporting/artifacts/store.h"
#include "reporting/sources/source.h"

struct gathered {
    struct artifact artifact;
    int64_t rows;         /* may be 0 */
    char newest_date[11]; /* in any declared date column, as YYYY-MM-DD; "" if there is none */
    int64_t modified_ns;  /* of the file */

    /* What was read as something other than data and a person should know of; "" for nothing. */
    char warning[512];
};

/* `as_of` is YYYY-MM-DD. A message names the file as the definition does, and where it can, the
 * line and the column. A missing file is `not_found`. */
SC_MUST_CHECK bool source_gather(const struct source *source, const char *sources_dir,
                                 const char *as_of, struct artifact_store *store,
                                 struct wanted wanted, struct gathered *gathered,
                                 struct sc_error *error);
