/* series.h: a number for each combination of traits that has been counted.
 *
 * Series come in families, which are stored apart so that a query reads only the one that it needs:
 * runs, steps, and for each tracked label the runs that have it. The first names and values that
 * are seen are tracked, up to a limit, and any further value of a name counts as LABEL_OTHER. So a
 * tracked value has all of its runs, and labels that are ids cost little. */
#pragma once

#include "engine/analytics/fact.h"
#include "engine/runtime/db.h"

enum { FAMILY_NONE, FAMILY_RUNS, FAMILY_STEPS };

/* It is not UTF-8, so no label has it. Stored, it is NULL. */
#define LABEL_OTHER "\xff"

/* ---- Reading ---- */

/* FAMILY_NONE unless the name is tracked. */
int64_t family_of_label(struct db *db, const char *name);

/* Whether the family's series tell all about the runs that have this value. */
bool family_knows_value(struct db *db, int64_t family, const char *value);

/* Rows for series_of_row(), whose text lasts as long as the row. */
db_rows series_in_family(struct db *db, int64_t family);
int64_t series_of_row(const db_rows *row, struct traits *traits);

/* ---- Writing ---- */

struct series_book;

/* Borrows the writer's connection. */
struct series_book *series_book_load(struct db *db);
void series_book_free(struct series_book *book);

/* These add what is new. */
int64_t series_number(struct series_book *book, int64_t family_id, const struct traits *traits);

/* The name's family, or FAMILY_NONE; replaces a value that is not tracked. */
int64_t series_track_label(struct series_book *book, const char *name, const char **value);
