/* wording.h: names, dates and counts as people write them. The arena owns all text. */
#pragma once

#include <stdint.h>

#include "proto/arena.h"

/* "net_pnl_eur" gives "Net P&L EUR". A name with capitals or spaces is someone's choice, and stays.
 */
const char *name_in_words(const char *name, struct sc_arena *arena);

/* Whether a column of that name, such as "TradeId" or "fiscal_year", names things. */
bool name_suggests_label(const char *name);

/* "31 March 2026" for YYYY-MM-DD, and other text as it is. */
const char *date_in_words(const char *date, struct sc_arena *arena);

/* "1 row", "12,500 rows", or with no noun "12,500". */
const char *count_in_words(int64_t count, const char *noun, struct sc_arena *arena);

/* Days since 1 January of the year 1, which is day 1, for a valid date since then. */
uint32_t day_number(const char *date);
