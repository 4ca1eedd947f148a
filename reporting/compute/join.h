/* join.h: puts the tables that the workunits of a batch left end to end. Columns are matched by
 * name, and a CSV column's type is settled only once all its values have been seen. */
#pragma once

#include "reporting/artifacts/scratch.h"
#include "reporting/artifacts/wanted.h"

struct join_settings {
    bool numbers_workunits; /* in a last column, `workunit` */

    /* The columns of CSV files that are text whatever they look like, by SQL name. */
    GHashTable *text_columns;
};

/* How a program writes its CSV files. */
struct join_dialect {
    char *(*column_name)(const char *heading); /* for SQL; the caller frees it */

    /* Each of these may be NULL. */
    const char *share_column;        /* a table without it is the same for all workunits */
    const char *const *text_columns; /* up to a NULL */
};

typedef struct join join_t;

/* Borrows the folder and the set until it is freed. */
struct join *join_new(struct scratch *folder, struct join_settings settings, struct wanted wanted,
                      struct sc_error *error);

/* Comes before each workunit's files. */
void join_begin_workunit(struct join *join);

/* The name of the table that a CSV file gives. The caller frees it. */
char *join_table_name(const char *file);

/* Messages leave it to the caller to name that. */
SC_MUST_CHECK bool join_add_csv(struct join *join, const char *path,
                                const struct join_dialect *dialect, struct sc_error *error);
SC_MUST_CHECK bool join_add_sqlite(struct join *join, const char *path, struct sc_error *error);

/* Writes the tables to a new SQLite file. Fails if some workunits lack one that others left. */
SC_MUST_CHECK bool join_finish(struct join *join, const char *path, struct sc_error *error);

/* Accepts NULL. */
void join_free(struct join *join);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(join_t, join_free)
