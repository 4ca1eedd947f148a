/* loader.h: adds many rows to a table. To store a row takes SQLite as long as it takes to read one
 * from a file, so a second thread stores each batch while the caller makes the next.
 *
 * From the first row until loader_pause() or loader_finish(), the connection is the loader's. The
 * same calls give the same bytes. */
#pragma once

#include "engine/runtime/db.h"
#include "reporting/artifacts/tables.h"

struct loader;

/* Takes the statement that tables_add() gave. For NULL, gives NULL. */
struct loader *loader_new(sqlite3_stmt *insert);

/* Copies a NULL, a number or text for each column. A failure may be that of an earlier row. */
SC_MUST_CHECK bool loader_add(struct loader *loader, const struct db_value *row,
                              struct sc_error *error);

/* Leaves the connection to the caller until the next row. Some rows may not be stored yet. */
SC_MUST_CHECK bool loader_pause(struct loader *loader, struct sc_error *error);

/* Stores the rest. */
SC_MUST_CHECK bool loader_finish(struct loader *loader, struct sc_error *error);

void loader_free(struct loader *loader);
