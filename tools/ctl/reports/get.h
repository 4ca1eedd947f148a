/* get.h: what `report get` does, for the other verbs that end by giving results. */
#pragma once

#include "tools/ctl/ctl.h"

sc_text_check formats_fault;

/* clang-format off */
#define OUT_FLAGS                                                                                  \
    {"out", "DIR", NULL, "write the results in this folder, or to one file such as risk.html"},    \
    {"format", "LIST", formats_fault, "any of csv, json, xlsx and html (default: csv)"}
/* clang-format on */

/* Whether OUT_FLAGS ask for the results, which a verb must then wait for. */
bool wants_results(const struct ctl *ctl);

/* Checks OUT_FLAGS. Comes first, so that a long report is not run for nothing. */
SC_MUST_CHECK bool prepare_out(struct ctl *ctl, struct sc_error *error);

/* Prints or writes the results of `answer`, from instances.get. `table_name` may be NULL. */
SC_MUST_CHECK bool give_results(struct ctl *ctl, struct sc_span answer, const char *table_name,
                                struct sc_error *error);
