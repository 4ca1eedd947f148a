/* values.h: what a table of results may hold: NULL, integers, finite reals and UTF-8 text, in
 * columns whose names differ in more than letter case. */
#pragma once

#include "reporting/artifacts/tables.h"

/* A name that is there already gets _2, _3 and so on. The array owns its text. */
void result_names_distinguish(GPtrArray *names);

/* Those of a statement, so distinguished. The caller owns the array. */
GPtrArray *result_column_names(sqlite3_stmt *select);

/* The fewest digits that read back as the same finite number, so that 0.1 is not
 * 0.10000000000000001. */
struct real_text {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
};
struct real_text real_text(double real);

/* Checks the row at hand and binds it. Adds its size to *bytes, which may be NULL. */
SC_MUST_CHECK bool result_row_bind(sqlite3_stmt *select, sqlite3_stmt *insert, int64_t *bytes,
                                   struct sc_error *error);

/* Says that the column holds `what`, which no result may. Returns false. */
bool result_refuse_value(sqlite3_stmt *select, int column, const char *what,
                         struct sc_error *error);
