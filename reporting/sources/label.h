/* label.h: what a cell says about its row or column being a total. */
#pragma once

#include "proto/span.h"

/* "Total" is also a company, so no label is proof. */
enum label {
    UNLABELLED,
    SUMMARY,        /* "Average", "Count": another figure about the rows above */
    MENTIONS_TOTAL, /* "Total USD", "Rates total", "Total SA" */
    SAYS_TOTAL,     /* "Total", or the ticker SUM */
    ONLY_TOTAL,     /* "Subtotal", "Total:": what nothing else is called */
};

/* For a cell that is not empty. */
enum label label_of(struct sc_span cell);
