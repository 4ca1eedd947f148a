/* model.h: the examples' book, valued a second way. It shares no code with the product, reads the
 * files itself, and finds each risk as the difference of two whole valuations. */
#pragma once

#include "tests/support/suite.h"

/* The lines of a file from the one with that index on, each split at the separator. */
typedef const char *const *line_t;
const line_t *model_lines(const char *path, int first, const char *separator);

/* Quotes are named ALDER for a price, USD for units per euro, and "USD 5Y" for a zero rate in
 * percent. */
struct market {
    const char *date;
    int count;
    struct {
        const char *name;
        double value;
    } quotes[32];
};

/* The close of so many business days before the last. */
struct market model_market(int days_back);

double *model_quote(struct market *market, const char *name);

/* In euros, of the positions of that day. `only` is a desk, a class, a currency or an instrument,
 * or NULL for all. */
double model_value(struct market market, const char *held_on, const char *only);

void model_sort(double *values, size_t count);
