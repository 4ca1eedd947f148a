/* share.h: the rows of a source's table, all of them or one workunit's share at a time. */
#pragma once

#include "reporting/artifacts/store.h"
#include "reporting/artifacts/tables.h"
#include "reporting/compute/computation.h"

typedef struct shares shares_t;

/* Opens the table that source_gather() made, and divides it. With no split there is one share. */
struct shares *shares_open(struct artifact_store *store, const char *table, const char *key,
                           struct split split, struct wanted wanted, struct sc_error *error);

/* At least 1; and no share is empty unless the table is. */
int shares_count(const struct shares *shares);

/* Selects those columns, which are SQL, of a share's rows in their order. The caller finalises the
 * statement before the close. */
sqlite3_stmt *shares_select(struct shares *shares, int share, const char *columns,
                            struct sc_error *error);

/* Writes a SQLite file in which the table has only that share. */
SC_MUST_CHECK bool shares_save(struct shares *shares, int share, const char *path,
                               struct sc_error *error);

/* Accepts NULL. */
void shares_close(struct shares *shares);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(shares_t, shares_close)
