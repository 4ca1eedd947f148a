/* dated.h: one result table over many dates, as a table of SQL that copies nothing: it reads each
 * date's file in turn, and only the files of the dates that a query's conditions leave. */
#pragma once

#include "reporting/artifacts/store.h"
#include "reporting/artifacts/tables.h"

typedef struct dated dated_t;

/* Borrows the store until it is freed. */
struct dated *dated_new(const char *name, struct artifact_store *store, struct wanted wanted);

/* `results` is the key of a file that has the table. Add the oldest date first. */
void dated_add_date(struct dated *dated, const char *as_of, const char *results);

/* Adds a column unless it is there, whatever the letter case. It is NULL on dates that lack it. */
void dated_add_column(struct dated *dated, const char *name);

/* Shows it under its name, with as_of first; a column of its own of that name is own_as_of. The
 * connection borrows it until it closes. */
SC_MUST_CHECK bool dated_install(struct dated *dated, sqlite3 *db, struct sc_error *error);

void dated_free(struct dated *dated);
