/* get.h: what `report get` does, for the other verbs that end by giving results. */
#pragma once

#include "tools/ctl/ctl.h"

#define OUT_FLAGS                                                                                  \
    {                                                                                              \
        "out", "DIR", NULL, "wait, and write each table to DIR/TABLE.csv"                          \
    }

/* Checks OUT_FLAGS. Comes first, so that a long report is not run for nothing. */
SC_MUST_CHECK bool prepare_out(struct ctl *ctl, struct sc_error *error);

/* Prints or writes the results of `answer`, from instances.get. `table_name` may be NULL. */
SC_MUST_CHECK bool give_results(struct ctl *ctl, struct sc_span answer, const char *table_name,
                                struct sc_error *error);
