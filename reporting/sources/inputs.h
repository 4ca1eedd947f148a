/* inputs.h: all that a report's definition says about its input. */
#pragma once

#include "reporting/sources/checks.h"

#define TRADES_TABLE "trades"
#define MARKET_DATA_TABLE "market_data"

/* Result tables that tell of the input, and whose names no query may take. */
#define LEFT_OUT_TABLE "rows_left_out"
#define FINDINGS_TABLE "check_findings"

/* Fails for those two. */
SC_MUST_CHECK bool result_name_check(const char *name, struct sc_error *error);

/* For the keys of an object of tables. */
sc_text_check table_names_fault;

enum { SOURCES_MAX = 32 };

/* Reads the member `sources`. Gives `trades` and `market_data`, where they are not NULL, and then
 * the further sources as written. The reader's arena owns the array. */
const struct source *const *sources_read(struct sc_reader *reader, const struct source *trades,
                                         const struct source *market_data, size_t *count);

/* Refuses what is wrong with a source only within its definition: SQL that is no SELECT or names an
 * undeclared parameter, and a table of the report itself. */
void sources_check(const struct sc_reader *reader, const struct source *const *sources,
                   size_t count, const char *report, const struct parameters *parameters);
