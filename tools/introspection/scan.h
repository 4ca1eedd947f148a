/* scan.h: one pass over a relation's rows. It may give more rows than its conditions allow, since
 * SQLite tests each again, but never fewer. */
#pragma once

#include "tools/introspection/reading.h"

struct condition_plan {
    int field;
    int op; /* SQLITE_INDEX_CONSTRAINT_EQ, _GT, _GE, _LT or _LE */
};

struct scan_plan {
    uint64_t used;  /* a bit for each field */
    int ordered_by; /* a field, or -1 */
    bool descending;
    int condition_count;
    struct condition_plan conditions[FIELDS_MAX];
};

/* The caller sets the first two, and zeroes the rest. */
struct scan {
    struct reading *reading;
    const struct relation *relation;

    struct scan_plan plan;
    const char *arguments[FIELDS_MAX]; /* by field; NULL where none is given */
    struct db *db;
    bool has_ended;

    unsigned slot; /* among the reading's scans */
    db_rows found;
    struct sc_arena values; /* those of the conditions */

    /* The rows that `fill` has made, or `expand` has made of this run. */
    char *filled_for; /* the arguments, as text */
    struct run *run;
    GArray *cells;
    unsigned row_start;
    struct sc_arena arena;
};

void scan_open(struct scan *scan);
void scan_close(struct scan *scan);

/* Both go to a row, or end the scan. False once the reading has failed. `values` has one for each
 * of the plan's conditions. */
bool scan_start(struct scan *scan, const struct scan_plan *plan, sqlite3_value **values);
bool scan_next(struct scan *scan);

struct db_value scan_cell(const struct scan *scan, int field);

/* The same in every scan that meets the row, which SQLite relies on for OR and RIGHT JOIN. */
int64_t scan_row_id(const struct scan *scan);

/* ---- For `fill` and `expand` ---- */

/* A value for each field. Text must last as the run or the scan's arena does. */
#define scan_add(scan, ...) scan_add_row(scan, (const struct db_value[]){__VA_ARGS__, {0}})
void scan_add_row(struct scan *scan, const struct db_value *cells);

/* A row of the members that have the fields' names. */
void scan_add_object(struct scan *scan, struct sc_span object);

/* A `fill` for a relation whose `from` is over other relations. */
bool fill_from_relations(struct scan *scan);
