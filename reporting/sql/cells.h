/* cells.h: the values of result tables, between SQLite and JSON. */
#pragma once

#include "engine/runtime/db.h"
#include "proto/buffer.h"

/* Text lasts until the statement's next row. A blob has its type and no bytes. */
struct db_value cell_of(sqlite3_stmt *statement, int column);

/* Borrows text until the statement is reset. */
void cell_bind(sqlite3_stmt *statement, int position, struct db_value cell);

/* In SQLite's order: NULL, then numbers, then text. 1 equals 1.0. */
int cell_compare(struct db_value a, struct db_value b);

bool cell_is_number(struct db_value cell);

/* Holds any integer exactly. */
long double cell_number(struct db_value cell);

/* For anything but a blob or an infinity. A number has the fewest digits that read back exactly. */
void cell_add_json(struct sc_buffer *json, struct db_value cell);

/* The statement's row as an array. Fails, naming the column, for those two, and for a row that
 * no message could hold. */
SC_MUST_CHECK bool row_add_json(struct sc_buffer *json, sqlite3_stmt *select,
                                struct sc_error *error);
