/* output.h: an app's output, as one artifact: a tar.gz whose files are all below Output/. The sql
 * app leaves Output/results.sqlite, with one table for each query, in order, and so does the
 * joining of other outputs (batch.h). */
#pragma once

#include "reporting/sql/results_reader.h"

#define OUTPUT_TOP "Output"
#define OUTPUT_RESULTS OUTPUT_TOP "/results.sqlite"
#define OUTPUT_LOG OUTPUT_TOP "/log.txt"

/* The tail of what a program printed, which its node adds. */
#define OUTPUT_PRINTED OUTPUT_TOP "/printed.log"

/* The last lines of a log, or of those in it that ORE marks as faults. NULL if it is empty or not
 * there. The caller frees the text. */
char *output_log_tail(const char *path);

/* Its result tables. The caller closes them. */
struct results *output_open(struct artifact_store *store, const char *key, struct wanted wanted,
                            struct sc_error *error);
