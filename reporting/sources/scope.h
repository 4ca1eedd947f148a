/* scope.h: keeps the rows of a table for which a source's `where` holds. */
#pragma once

#include "reporting/sources/gathered.h"
#include "reporting/sources/source.h"

/* The SELECT that the source's `where` is part of. The caller frees it. */
char *scope_query(const struct source *source);

/* Copies those rows of the source's table, in order, from `whole` to `db`, and counts them. */
SC_MUST_CHECK bool scope_apply(const struct source *source, sqlite3 *whole, sqlite3 *db,
                               const struct gathering *gathering, struct gathered *gathered,
                               struct sc_error *error);
