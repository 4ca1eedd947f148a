/* helpers.h: a workunit's command and its output, with no report around them. All text is kept. */
#pragma once

#include "tests/reporting/artifacts/helpers.h"

#define TRADES_CSV "Id,Ccy,Value\n007,USD,7\n008,USD,0.1\n009,CHF,2\n"
#define ENDLESS "with recursive n(i) as (select 1 union all select i + 1 from n) "

/* `members` are the command's others, spelled as for json(). */
const char *workunit_command(const char *package, const char *members);

/* A line for each table: "name(column:type,…) cell|cell cell|cell". */
const char *output_text(struct artifact_store *store, const char *key);
