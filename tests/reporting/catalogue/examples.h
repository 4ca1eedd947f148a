/* examples.h: a server whose sources are a copy of reporting/examples. All text is kept. */
#pragma once

#include "tests/reporting/reports.h"

struct world *examples_open(void);

/* Stores a definition, named by its path without .json, whose files need no time to settle. */
void example_define(struct world *world, const char *path);

/* Stores and runs it, and gives the instance once it has ended. `parameters` is an object's
 * members, spelled as for json(). */
const char *example_run(struct world *world, const char *path, const char *as_of,
                        const char *parameters);

/* A table of an instance, which must have completed with no warning. */
const char *example_table(struct world *world, const char *instance, const char *table);

/* In the one row whose first cells are `keys`; for NULL, in the table's only row. */
double figure(const char *table, const char *const *keys, const char *column);

/* To a hundredth of a cent. */
#define assert_amount(found, expected) ck_assert_double_eq_tol(found, expected, 1e-4)
