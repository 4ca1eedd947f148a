/* header.h: finds the row that holds a source's columns, and with it the file's separator. */
#pragma once

#include "reporting/sources/records.h"
#include "reporting/sources/source.h"

#define SEPARATORS ",;\t|"

struct header {
    struct place place;
    char separator; /* NUL for a query */
    GStrv cells;
    size_t count;
    size_t width;      /* up to the last cell that has a name */
    size_t *positions; /* among the cells: of each declared column, then of each to unpivot */
    size_t position_count;
};

/* The caller clears *header, whatever the outcome. */
SC_MUST_CHECK bool header_find(struct records *records, const struct source *source,
                               struct header *header, struct sc_error *error);

/* The same for the names of a query's columns. */
SC_MUST_CHECK bool header_of_names(const struct record *names, const struct source *source,
                                   struct header *header, struct sc_error *error);

/* Leaves the records at the row after the header. */
SC_MUST_CHECK bool header_pass(const struct header *header, struct records *records,
                               struct sc_error *error);

/* Whether a row is the header again, as in files that were joined. */
bool header_repeats(const struct header *header, const struct record *record);

void header_clear(struct header *header);
typedef struct header header_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(header_t, header_clear)
