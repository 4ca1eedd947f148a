/* helpers.h: runs SQL in a sandbox with no tables, as of 2026-03-31. All text is kept. */
#pragma once

#include "reporting/sql/sandbox.h"
#include "tests/reporting/artifacts/helpers.h"

#define ENDLESS "with recursive n(i) as (select 1 union all select i + 1 from n) "

/* Of the last run. */
extern struct sc_error error;

/* Rows with a space between them and cells with a bar; NULL after a fault. */
const char *run_within(const struct sandbox_limits *limits, struct wanted wanted,
                       const char *parameters, const char *sql);
const char *run(const char *sql);
