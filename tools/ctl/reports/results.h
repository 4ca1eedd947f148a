/* results.h: the tables of a report instance, fetched page by page. */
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

/* An answer's {columns, rows}, in the CSV that a table is written in. */
SC_MUST_CHECK bool print_as_csv(struct sc_span answer, struct sc_error *error);
