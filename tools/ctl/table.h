/* table.h: aligned tables, declared as columns over JSON. */
#pragma once

#include <stdio.h>

#include "tools/ctl/cells.h"

enum column_style {
    PLAIN,
    RIGHT,  /* aligned so */
    STATUS, /* coloured by its word */
};

/* A list of them ends in a zeroed one. */
struct column {
    const char *heading;
    const char *pointer; /* into a row; "" for all of it */
    cell_format *format;
    enum column_style style;
};

/* A line for each item of the array, leaving out columns that are empty in all. Prints nothing for
 * no items. The second puts an empty line before the table. */
void print_table(const struct column *columns, struct sc_span rows);
void print_section(const struct column *columns, struct sc_span rows);

/* Prepared text of at most `count` rows from `first` on, for that stream. The caller frees it. */
char *table_text(const struct column *columns, struct sc_span rows, size_t first, size_t count,
                 FILE *stream);

/* A heading and a value on each line, for those columns in which the object has something. */
void print_fields(const struct column *columns, struct sc_span object);

/* An array of names above an array of arrays, with numbers aligned on their points. Keeps every
 * column. */
void print_grid(struct sc_span names, struct sc_span rows);
