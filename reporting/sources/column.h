/* column.h: a declared column while its file is read, and what its values have shown so far about
 * the way in which it is written. */
#pragma once

#include "engine/runtime/db.h"
#include "reporting/sources/records.h"
#include "reporting/sources/spelling.h"

/* A cell that a later message may have to point to. Line 0 is none. */
struct witness {
    int64_t line;
    char text[48];
};

struct column {
    const struct source *source;
    const struct source_column *declared;
    const char *name; /* for messages */
    size_t position;  /* among a row's cells */

    /* Of the row at hand. A text column's reading is neither none nor a value. */
    struct sc_span cell;
    struct reading reading;
    bool is_stored_number, may_be_decomposed;

    unsigned ways;            /* in which every value so far can be read */
    struct witness settler;   /* the value that left only one */
    struct witness ambiguous; /* one that, before then, was stored in the first of two */
    struct witness stored;    /* one that came as a number, and not as text */
    char date[11], *composed; /* hold the value that was last taken */
};

/* Borrows all that it is given. */
struct column column_new(const struct source *source, const struct source_column *declared,
                         const char *name, size_t position);
void column_clear(struct column *column);

/* Takes the column's cell from a row, which may be short, and reads it. */
void column_look(struct column *column, const struct record *record);

bool column_is_null(const struct column *column);

/* A value that is at odds with the rest of its column may be the only right one, so to leave it out
 * is no remedy. */
enum verdict { VALUE_GOOD, VALUE_BAD, VALUE_AT_ODDS };
enum verdict column_check(struct column *column, int64_t line, struct sc_error *error);

/* A good cell as a value, from which it learns. Its text lasts as long as the row. */
struct db_value column_take(struct column *column, int64_t line);

/* Whether its numbers so far are such as 1.085, and have not shown what the point is. */
bool column_doubts_point(const struct column *column);

/* What the rest of a file says of its numbers. */
struct dialect {
    bool comma_separated;
    bool has_decimal_comma; /* in any cell, declared or not */
};

/* After the last row: leaves each column one way, where that matters, or fails. *again says that
 * some were stored in the wrong way, so that the file must be read once more. */
SC_MUST_CHECK bool columns_settle(struct column *columns, size_t count, struct dialect dialect,
                                  bool *again, struct sc_error *error);
