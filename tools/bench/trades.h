/* trades.h: a CSV file of synthetic trades, one query on it, and what other programs answer. */
#pragma once

#include <glib.h>

#include "proto/error.h"
#include "proto/span.h"

/* A report's members for the file trades.csv, with ' for ". */
#define TRADES_REPORT                                                                              \
    "'trades':{'file':'trades.csv','columns':{'trade_id':'text','book':'text',"                    \
    "'counterparty':'text','currency':'text','trade_date':'date','quantity':'number',"             \
    "'price':'number','market_value':'number'}},'app':'sql','queries':{'by_book':'" TRADES_QUERY   \
    "'}"
#define TRADES_QUERY                                                                               \
    "select book, currency, count(*) as trades, sum(market_value) as value from trades"            \
    " group by 1, 2 order by 1, 2"

/* The file is on disk, and seems a minute old, so that it has settled. */
SC_MUST_CHECK bool trades_write(const char *path, int count, guint32 seed, struct sc_error *error);

/* Each runs the query in memory, and gives its rows as CSV for the caller to free; or NULL. */
char *trades_ask_sqlite(const char *path, struct sc_error *error);
char *trades_ask_duckdb(const char *path, struct sc_error *error);

/* Fails unless the rows of a page of results are those of the CSV, with sums to half a cent. */
SC_MUST_CHECK bool trades_compare(struct sc_span rows, const char *csv, struct sc_error *error);
