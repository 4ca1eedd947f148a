/* sorter.h: tells the rows of data below a header from blank rows, totals and a footer.
 *
 * Both mistakes change a report's numbers: to drop a broken row as a footer, and to take a total
 * as data. So a row is passed over in silence only on good evidence; on less there is a warning,
 * and otherwise a fault. */
#pragma once

#include "reporting/sources/column.h"
#include "reporting/sources/header.h"

enum row_kind { ROW_DATA, ROW_OTHER, ROW_FAULT };

/* Of one number column, read in each way. */
struct sums {
    double all[WAY_COUNT], since_total[WAY_COUNT];
};

struct sorter {
    const struct source *source;
    const struct header *header;
    const struct column *columns;

    /* What the data has been like. */
    int64_t rows;
    size_t cell_count; /* of its rows, where they have more than the header */
    bool *ever_empty;  /* by position */
    size_t most_words; /* in a first cell */
    bool has_labels;   /* a first cell such as "Fund: A" */
    struct sums *sums; /* by column */

    bool after_blank;
    struct sc_error footer_fault; /* stands if data follows what was taken as a footer */
    struct {
        int64_t row; /* that was taken as data, and may be a total if it is the last */
        struct sc_error reason;
        bool only_warns;
    } doubt;
    char warning[512]; /* the first */
};

/* Borrows all three. */
void sorter_init(struct sorter *sorter, const struct source *source, const struct header *header,
                 const struct column *columns);
void sorter_clear(struct sorter *sorter);
typedef struct sorter sorter_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sorter_t, sorter_clear)

/* Every column must have looked at the row. */
enum row_kind sorter_sort(struct sorter *sorter, const struct record *record,
                          struct sc_error *error);

/* After the last row. */
SC_MUST_CHECK bool sorter_finish(struct sorter *sorter, struct sc_error *error);

/* ---- For totals.c and footer.c, which judge a row that is not blank ---- */

/* `whole` says that the row has as many cells as data must. */
enum row_kind totals_sort(struct sorter *sorter, const struct record *record, bool whole,
                          struct sc_error *error);
bool footer_takes(struct sorter *sorter, const struct record *record, bool whole);

/* Takes note of a row of data. */
void footer_learn(struct sorter *sorter, const struct record *record);

/* Notes that the row was passed over as `what`. */
void sorter_warn(struct sorter *sorter, const struct record *record, const char *what);
