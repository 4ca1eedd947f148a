/* results_reader.h: the result tables of a SQLite file, row by row, for one thread at a time.
 *
 *     g_autoptr(results_t) results = results_open_file(path, error);
 *     for (const struct result_table *table; (table = results_next_table(results));) {
 *         while (results_next_row(results))
 *             use(table->columns[0], results_value(results, 0));
 *     }
 *     if (!results_finish(results, error))
 *         return false;
 */
#pragma once

#include "engine/runtime/db.h"
#include "proto/buffer.h"
#include "reporting/artifacts/store.h"
#include "reporting/artifacts/tables.h"

struct result_table {
    const char *name;
    const char *const *columns; /* ends in NULL; any text, and unique whatever the letter case */
    size_t column_count;
    int64_t row_count;
};

typedef struct results results_t;

/* Takes the connection, whatever the outcome. */
struct results *results_of(sqlite3 *db, const char *schema, struct sc_error *error);

/* The file may be removed while it is open. */
struct results *results_open_file(const char *path, struct sc_error *error);

/* The same for an artifact. */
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

/* The row at hand, as a JSON array. */
void results_add_row(const struct results *results, struct sc_buffer *json);

/* Says whether the tables and rows ended because there were no more. */
SC_MUST_CHECK bool results_finish(const struct results *results, struct sc_error *error);

/* Accepts NULL. */
void results_close(struct results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results_t, results_close)
