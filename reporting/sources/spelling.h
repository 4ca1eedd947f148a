/* spelling.h: what a cell may mean as a number or a date.
 *
 * A cell can be read in two ways: with a decimal point or a decimal comma, with the day first or
 * the month first. Only its whole column can tell which, so both readings are given. */
#pragma once

#include "reporting/sources/source.h"

enum { WAY_COUNT = 2 };
enum { WAY_POINT, WAY_COMMA };
enum { WAY_DAY_FIRST, WAY_MONTH_FIRST };

/* A set of ways has bit 1 << WAY for each. */
enum { NO_WAY = 0, EITHER_WAY = 3 };

struct reading {
    bool none;                /* a mark for "no value" */
    unsigned ways;            /* in which it is a value */
    double values[WAY_COUNT]; /* for a date, the number YYYYMMDD */
};

bool spells_none(struct sc_span cell);

/* A setting leaves only the way that it names. */
struct reading read_number(struct sc_span cell, enum decimal_mark mark);
struct reading read_date(struct sc_span cell, enum date_order order);

/* A date's value as YYYY-MM-DD. */
void date_text(double value, char text[static 11]);
