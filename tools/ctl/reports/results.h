/* results.h: the tables of a report instance, fetched page by page, and the rows of a query. */
#pragma once

#include "reporting/render/render.h"
#include "tools/ctl/ctl.h"

/* `instance` is as instances.get gives it, and `tables` is an array of its tables. */

/* Ready to be rendered in those formats. It lasts no longer than `ctl`. */
struct document *open_results(struct ctl *ctl, struct sc_span instance, struct sc_span tables,
                              unsigned formats, struct sc_error *error);

/* As aligned tables, for people. */
SC_MUST_CHECK bool print_results(struct ctl *ctl, struct sc_span instance, struct sc_span tables,
                                 struct sc_error *error);

/* The {columns, rows} of a query: as CSV, as JSON, or for people. */
SC_MUST_CHECK bool print_selection(const struct ctl *ctl, struct sc_span answer, bool as_csv,
                                   struct sc_error *error);
