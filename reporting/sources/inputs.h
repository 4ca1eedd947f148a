/* inputs.h: all that a report's definition says about its input. */
#pragma once

#include "reporting/sources/source.h"

#define TRADES_TABLE "trades"
#define MARKET_DATA_TABLE "market_data"

enum { SOURCES_MAX = 32 };

/* Reads the member `sources`. Gives `trades` and `market_data`, where they are not NULL, and then
 * the further sources as written. The reader's arena owns the array. */
const struct source *const *sources_read(struct sc_reader *reader, const struct source *trades,
                                         const struct source *market_data, size_t *count);
