/* gather.h: reads a source's file into an artifact: a SQLite file with one typed table, which is
 * named after the source. The same rows give the same artifact. */
#pragma once

#include "reporting/artifacts/store.h"
#include "reporting/sources/source.h"

/* What all the sources of one report instance are read with. */
struct gathering {
    const char *sources_dir;
    const char *as_of; /* YYYY-MM-DD */
    struct artifact_store *store;
    struct wanted wanted;
};

struct gathered {
    struct artifact artifact;
    int64_t rows;         /* may be 0 */
    char newest_date[11]; /* in any declared date column, as YYYY-MM-DD; "" if there is none */
    int64_t left_out;

    /* Of the user's file, as it was read. */
    char sha256[ARTIFACT_KEY_LENGTH + 1];
    int64_t bytes, modified_ns;

    /* What was read as something other than data and a person should know of; "" for nothing. */
    char warning[512];
};

/* A message names the file as the definition does, and where it can, the
 * line and the column. A missing file is `not_found`. */
SC_MUST_CHECK bool source_gather(const struct source *source, const struct gathering *gathering,
                                 struct gathered *gathered, struct sc_error *error);
