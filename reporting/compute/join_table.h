/* join_table.h: what the parts of a join share. A table's rows wait in the join's own database,
 * those from CSV as text, under the columns c0, c1 and so on. */
#pragma once

#include "reporting/artifacts/tables.h"
#include "reporting/compute/join.h"

struct join_column {
    char *name;
    bool is_typed;             /* its values came from SQLite, and stay as they are */
    bool has_number, has_text; /* among its CSV cells; a bad number is a number */
    char *bad_number;          /* the message for the first such cell or failure, or NULL */
};

struct join_table {
    char *name;
    GPtrArray *columns;
    int workunits, last_workunit; /* that left it */
};

struct join {
    struct join_settings settings;
    struct wanted wanted;
    const char *path;
    sqlite3 *db;
    GPtrArray *tables;
    int workunit; /* the one at hand, from 1 */
    int64_t rows;
};

/* One workunit's rows of one table, while they are added. */
struct join_part {
    struct join *join;
    struct join_table *table;
    GPtrArray *columns;   /* the table's, in the order of the part's */
    sqlite3_stmt *insert; /* with a parameter for each of those */
};

/* `names` are the part's columns. The caller clears the part, whether or not this fails. */
SC_MUST_CHECK bool join_part_open(struct join_part *part, struct join *join, const char *table,
                                  const GPtrArray *names, struct sc_error *error);

/* Adds the row that is bound. */
SC_MUST_CHECK bool join_part_insert(struct join_part *part, struct sc_error *error);

typedef struct join_part join_part;
void join_part_clear(struct join_part *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(join_part, join_part_clear)

/* What the text of a CSV cell may be. */
enum cell_kind {
    CELL_NULL,
    CELL_NO_NUMBER,  /* NULL among numbers, and itself among text: NA is Namibia too */
    CELL_BAD_NUMBER, /* a fault unless it is among text: nan, inf, 1,5 */
    CELL_FAILURE, /* a fault among numbers, where arithmetic would take it for 0: ERROR, #DIV/0! */
    CELL_NUMBER,
    CELL_TEXT,
};
enum cell_kind join_cell_kind(const char *text);
