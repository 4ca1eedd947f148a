/* aggregates.h: the aggregate functions that the sandbox gives to users' SQL. */
#pragma once

#include "reporting/artifacts/tables.h"

/* sum(), total() and avg(). SQLite 3.40's own lose a little with each row, and take the text
 * '1.234,50' as 1.234 without a word. */
SC_MUST_CHECK bool sums_install(sqlite3 *db, struct sc_error *error);

/* var_samp(), var_pop(), stddev_samp(), stddev_pop(), covar_samp(), covar_pop() and corr(). */
SC_MUST_CHECK bool moments_install(sqlite3 *db, struct sc_error *error);

/* percentile_cont(), percentile_disc() and median(). */
SC_MUST_CHECK bool percentiles_install(sqlite3 *db, struct sc_error *error);

/* ---- What those have in common ---- */

typedef void aggregate_step(sqlite3_context *context, int count, sqlite3_value **values);
typedef void aggregate_result(sqlite3_context *context);

/* Each is a window function too. A window that moves on removes its oldest row. */
struct aggregate {
    aggregate_step *add, *remove;
    aggregate_result *give, *finish;
};

/* `variant` is the function's user data. */
SC_MUST_CHECK bool aggregate_install(sqlite3 *db, const char *name, int arguments,
                                     const struct aggregate *aggregate, const void *variant,
                                     struct sc_error *error);

/* False for NULL, which is passed over, and for text, which fails the statement. */
bool aggregate_takes(sqlite3_context *context, sqlite3_value *value, const char *verb);

/* Makes room for one more, in memory that counts towards the sandbox's limit. Returns the array,
 * or NULL after failing the statement, when the old one is still the caller's to sqlite3_free(). */
void *aggregate_grow(sqlite3_context *context, void *array, size_t count, size_t item_bytes);
