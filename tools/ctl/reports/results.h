/* results.h: the tables of a report instance, fetched page by page. */
#pragma once

#include "tools/ctl/ctl.h"

/* In each, `instance` is as instances.get gives it, and `tables` is an array of its tables. */

/* Writes FOLDER/TABLE.csv for each. No file is replaced before all are complete and synced. */
SC_MUST_CHECK bool write_results(struct ctl *ctl, struct sc_span instance, struct sc_span tables,
                                 const char *folder, struct sc_error *error);

/* For people, or as one JSON object that has the instance too. */
SC_MUST_CHECK bool print_results(struct ctl *ctl, struct sc_span instance, struct sc_span tables,
                                 struct sc_error *error);
