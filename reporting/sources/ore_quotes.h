/* ore_quotes.h: reads ORE's market data or fixings, which are lines of `date key value`. */
#pragma once

#include "reporting/artifacts/file.h"
#include "reporting/sources/gathered.h"
#include "reporting/sources/source.h"

/* Adds the source's table to `db`, from a file in UTF-8. */
SC_MUST_CHECK bool ore_quotes_read(const struct source *source, file_t file, sqlite3 *db,
                                   struct wanted wanted, struct gathered *gathered,
                                   struct sc_error *error);
