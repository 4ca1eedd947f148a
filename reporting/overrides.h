/* overrides.h: how an instance's parameters depart from its definition's defaults.
 *
 * Instances with the same overrides answer the same question, so a newer one takes an older one's
 * place. One with other overrides is a what-if, or about another book, and takes nobody's. */
#pragma once

#include "reporting/sql/parameters.h"

#define NO_OVERRIDES "{}"

/* Both are JSON objects. */
struct settled_parameters {
    const char *all;
    const char *overrides; /* equal values give equal text, however they were spelled */
};

/* Checks the given object, which may be absent. The arena owns the result. */
SC_MUST_CHECK bool parameters_settle(const struct parameters *declared, struct sc_span given,
                                     struct sc_arena *arena, struct settled_parameters *settled,
                                     struct sc_error *error);

/* Of two values of one parameter: 0.99 is 0.990. */
bool parameter_values_equal(struct sc_span a, struct sc_span b);
