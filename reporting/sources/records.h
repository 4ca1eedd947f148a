/* records.h: a CSV file as rows of cells, in bounded memory. Any line end reads as \n. */
#pragma once

#include <stdint.h>

#include "reporting/artifacts/file.h"

enum { RECORD_BYTES_MAX = 1024 * 1024 };

/* Where a line begins. */
struct place {
    int64_t offset, line;
};

#define FILE_START ((struct place){0, 1})

struct record {
    struct place place;
    const struct sc_span *cells; /* trimmed, not yet known to be UTF-8, and not ending in NUL */
    const double *numbers; /* where a format stores some cells as numbers; NaN for the others */
    size_t count;
    size_t filled, first_filled; /* of the cells that are not empty */
};

typedef struct records records_t;

/* Borrows the file. */
struct records *records_new(file_t file, struct wanted wanted);
void records_free(struct records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(records_t, records_free)

/* Comes before the first row, and may come again at any time. */
void records_seek(struct records *records, struct place place, char separator);

/* The next row, blank or not, which lasts until the next call. NULL at a fault, and at the end,
 * where the error's code is SC_CODE_NONE. */
const struct record *records_next(struct records *records, struct sc_error *error);

/* The line after the one on which the last row began, even if that row was at fault. */
struct place records_following_line(const struct records *records);

/* Without the spaces, no-break spaces, byte-order marks and NULs at its ends. */
struct sc_span cell_trim(struct sc_span cell);

/* The two arguments of a "%.*s" that shows enough of a cell to find it by. */
#define CELL_ARGS(cell) (int)MIN((cell).length, 60), (cell).text
