/* results.h: an instance's result tables, and the way to read them. results_store.h makes them.
 *
 *     g_autoptr(results_t) results = results_open(reporting, &instance, wanted, error);
 *     for (const struct result_table *table; (table = results_next_table(results));) {
 *         while (results_next_row(results))
 *             use(table->columns[0], results_value(results, 0));
 *     }
 *     if (!results_finish(results, error))
 *         return false;
 */
#pragma once

#include "reporting/instance.h"
#include "reporting/role.h"

/* The name under which a step records the app's output, whether or not it loads it. */
#define OUTPUT_ARTIFACT "output"

/* Whether a step has recorded the instance's output. */
bool results_recorded(struct db *db, const struct instance *instance);

/* ---- Reading: on any thread but the writer's, and on one at a time ---- */

struct result_table {
    const char *name;           /* passes sc_name_fault() */
    const char *const *columns; /* ends in NULL; any text, and unique whatever the letter case */
    size_t column_count;
    int64_t row_count;
};

typedef struct results results_t;

/* The tables that the instance had when it was found, which may be none. However long it stays
 * open, it holds up no writer. */
struct results *results_open(const struct reporting *reporting, const struct instance *instance,
                             struct wanted wanted, struct sc_error *error);

/* The same by the key of their file. */
struct results *results_open_key(struct artifact_store *store, const char *key,
                                 struct wanted wanted, struct sc_error *error);

/* Each goes to before the first row of a table, which lasts until the next table. The first gives
 * them in order, and NULL after the last or after a fault. The second fails with `not_found`,
 * naming the tables that there are, and may be used to read a table again. */
const struct result_table *results_next_table(struct results *results);
const struct result_table *results_table(struct results *results, const char *name,
                                         struct sc_error *error);

/* Goes to before the row of that index, counted from 0, without reading those before it. */
void results_seek(struct results *results, int64_t row);

/* In the query's order. False after the last, or after a fault. */
bool results_next_row(struct results *results);

/* NULL, an integer, a finite real, or UTF-8 text that ends in NUL and lasts until the next row. */
struct db_value results_value(const struct results *results, size_t column);

/* Says whether the tables and rows ended because there were no more. */
SC_MUST_CHECK bool results_finish(const struct results *results, struct sc_error *error);

/* Accepts NULL. */
void results_close(struct results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results_t, results_close)

/* A query. */
request_handler results_get;
