/* ore_portfolio.h: reads ORE's portfolio XML into a table with a row for each trade, in order:
 *
 *     trade_id, trade_type, counterparty, netting_set
 *     portfolio_ids   a JSON array
 *     ...             the additional fields: those that the source declares, then the rest as text
 *     xml             the whole <Trade> element
 */
#pragma once

#include "reporting/artifacts/file.h"
#include "reporting/sources/gathered.h"
#include "reporting/sources/source.h"

/* Adds the source's table to `db`. If the source names an encoding, the file is in UTF-8 already.
 */
SC_MUST_CHECK bool ore_portfolio_read(const struct source *source, file_t file, sqlite3 *db,
                                      struct wanted wanted, struct gathered *gathered,
                                      struct sc_error *error);
