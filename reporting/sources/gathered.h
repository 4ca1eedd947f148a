/* gathered.h: what a source is read with, and the account of how that went. */
#pragma once

#include "reporting/artifacts/reuse.h"
#include "reporting/artifacts/store.h"
#include "reporting/sources/source.h"
#include "reporting/sql/sandbox.h"

enum { PASSED_OVER_LINES_MAX = 20 };

/* The same for all the sources of one report instance. */
struct gathering {
    const char *sources_dir;
    const char *as_of;      /* YYYY-MM-DD */
    const char *parameters; /* as in struct bindings */
    struct artifact_store *store;
    struct wanted wanted;
    struct reuse reuse;
};

/* For the definition's SQL: the instance's values, under the usual limits. */
struct sandbox *gathering_sandbox(const struct gathering *gathering, sqlite3 *db,
                                  struct sc_error *error);

struct gathered {
    struct artifact artifact;
    int64_t rows, left_out, out_of_scope;

    /* Lines that are no data, such as totals and notes: how many, and the first of them. */
    int64_t passed_over, passed_over_lines[PASSED_OVER_LINES_MAX];

    /* Of the user's file, as it was read. A SQLite file may have a write-ahead log; if not, "". */
    struct artifact file, wal;
    int64_t modified_ns;

    char warning[512]; /* what a person should know; "" for nothing */
};

/* If rows were left out, the artifact lists them in a table of this name, with the columns line,
 * reason and row. The caller frees it. */
char *gathered_omissions_table(const char *table);

void gathered_pass_over(struct gathered *gathered, int64_t line);

/* Adds to the warning, as far as there is room. */
void gathered_warn(struct gathered *gathered, const char *format, ...) SC_PRINTF(2, 3);

/* Forgets all that it says about rows. */
void gathered_reset(struct gathered *gathered);

/* As the members rows, left_out, out_of_scope, passed_over and passed_over_lines. */
void gathered_add_counts(const struct gathered *gathered, cJSON *object);

/* ---- Reuse ---- */

/* Of reading the source from content with those digests, of which the second may be "". */
struct work gathered_work(const struct source *source, const struct gathering *gathering,
                          const char *digest, const char *wal_digest);

/* Fills in the artifact and all that it says about rows, if that work has been done. */
bool gathered_recall(const struct work *work, const struct source *source,
                     struct gathered *gathered);
void gathered_keep(const struct work *work, const struct gathered *gathered);
