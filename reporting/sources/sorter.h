/* sorter.h: tells the rows of data below a header from blank rows, totals and a footer.
 *
 * Both mistakes change a report's numbers: to drop a broken row as a footer, and to take a total
 * as data. So only a row that is surely no data is passed over. One that might be either is a fault
 * or, if it has no value that a query could add up and is not a plain total, draws a warning. */
#pragma once

#include "reporting/sources/filling.h"
#include "reporting/sources/label.h"

/* A bad row may be left out. After a fault, nothing more can be read. */
enum row_kind { ROW_DATA, ROW_OTHER, ROW_BAD, ROW_FAULT };

/* Of one number column, read in each way. */
struct sum {
    double values[WAY_COUNT];
    int64_t terms; /* that are not zero */
};

struct sums {
    struct sum all, since_total;
    struct reading first; /* of the first row */
};

struct sorter {
    struct filling *filling;
    const struct source *source;
    const struct header *header;
    const struct column *columns;
    size_t column_count;

    /* What the data has been like. */
    int64_t rows;
    size_t cell_count; /* of its rows, where they have more than the header */
    bool *ever_empty;  /* by position */
    size_t most_words; /* in a first cell */
    bool has_labels;   /* a first cell such as "Fund: A" */
    struct sums *sums; /* by column */
    struct {
        bool *has_label; /* by position */
        enum label label;
        struct sc_error doubt; /* should it prove to be the total of the rest */
    } first_row;

    bool after_blank;
    GPtrArray *notes;           /* taken as a footer, and bad rows if data follows */
    int64_t note_count;         /* which may be more than are kept */
    struct sc_error last_total; /* a fault if data follows what was taken as a total */
    struct {
        int64_t row; /* that was taken as data, and may be a total if it is the last */
        struct sc_error reason;
        bool only_warns;
    } doubt;
    char warning[256]; /* the first */
};

void sorter_init(struct sorter *sorter, struct filling *filling);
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

/* Take note of a row of data, which has been counted. */
void totals_learn(struct sorter *sorter, const struct record *record);
void footer_learn(struct sorter *sorter, const struct record *record);

/* Judges the first and the last row of data, now that all are known. */
SC_MUST_CHECK bool totals_finish(struct sorter *sorter, struct sc_error *error);

/* Notes that the row was passed over as `what`. The advice, which may be "", ends the warning. */
void sorter_warn(struct sorter *sorter, const struct record *record, const char *what,
                 const char *advice);
