/* output.h: an app's output, as one artifact: a tar.gz whose files are all below Output/. The sql
 * app leaves Output/results.sqlite, with one table for each query, in order, and so does the
 * joining of other outputs (batch.h).
 *
 *     g_autoptr(output_t) output = output_open(store, key, wanted, error);
 *     for (const struct output_table *table; (table = output_next_table(output));) {
 *         while (output_next_row(output))
 *             use(table->columns[0].name, output_value(output, 0));
 *     }
 *     if (!output_finish(output, error))
 *         return false;
 */
#pragma once

#include "engine/runtime/db.h"
#include "reporting/artifacts/store.h"
#include "reporting/sources/source.h"

#define OUTPUT_TOP "Output"
#define OUTPUT_RESULTS OUTPUT_TOP "/results.sqlite"
#define OUTPUT_LOG OUTPUT_TOP "/log.txt"

/* The tail of what a program printed, which its node adds. */
#define OUTPUT_PRINTED OUTPUT_TOP "/printed.log"

/* The last lines of a log, or of those in it that ORE marks as faults. NULL if it is empty or not
 * there. The caller frees the text. */
char *output_log_tail(const char *path);

struct output_column {
    const char *name;      /* any text, and unique in its table whatever the letter case */
    enum column_type type; /* a number if it has numbers and no text; otherwise text */
};

struct output_table {
    const char *name; /* passes sc_name_fault() */
    const struct output_column *columns;
    size_t column_count;
    int64_t row_count;
};

typedef struct output output_t;

/* One thread at a time uses it. */
struct output *output_open(struct artifact_store *store, const char *key, struct wanted wanted,
                           struct sc_error *error);

/* NULL after the last, or after a fault. A table lasts until the next one. */
const struct output_table *output_next_table(struct output *output);

/* In the query's order. False after the last, after a fault, or once the work is not wanted. */
bool output_next_row(struct output *output);

/* NULL, an integer, a finite real or UTF-8 text with no NUL, which lasts until the next row. */
struct db_value output_value(const struct output *output, size_t column);

/* Says whether the tables and rows ended because there were no more. */
SC_MUST_CHECK bool output_finish(const struct output *output, struct sc_error *error);

/* Accepts NULL. */
void output_close(struct output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(output_t, output_close)
