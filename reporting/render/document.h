/* document.h: what the writers of each format are given: an instance's tables, each with what the
 * presentation declares for it. */
#pragma once

#include "reporting/render/presentation.h"
#include "reporting/render/render.h"
#include "reporting/render/style.h"

struct doc_column {
    const char *name, *label;
    const struct column_look *look;

    /* Once its table has been surveyed. */
    struct profile profile;
    struct style style;
};

struct doc_table {
    const char *name, *title;
    struct sc_span summary; /* from instances.get */
    int64_t row_count;
    const struct table_look *look;
    struct doc_column *columns;
    size_t column_count;
    bool surveyed;
};

struct document {
    struct document_parts parts;
    struct presentation presentation;
    const char *name, *title;
    struct doc_table *tables; /* in the order of the results */
    size_t table_count;
    GPtrArray *shown; /* the same for people: first those that the presentation names */
    struct sc_arena arena;
};

/* What a JSON Pointer finds in `value`: a string's text, "" for nothing or null, or else JSON. */
const char *document_text(struct document *document, struct sc_span value, const char *pointer);

/* A walk over the array or object that it finds in the instance, if there is one. */
struct sc_json_walk document_walk(const struct document *document, const char *pointer);

/* The index of a column, or -1. */
int table_column_index(const struct doc_table *table, const char *name);

/* Each fails unless it gets exactly `count` rows. A row has a cell for each column. */
SC_MUST_CHECK bool document_read_rows(const struct document *document,
                                      const struct doc_table *table, int64_t count, row_taker *take,
                                      void *taker, struct sc_error *error);
typedef bool cells_taker(void *taker, const struct cell *cells, struct sc_error *error);
SC_MUST_CHECK bool document_read_cells(const struct document *document,
                                       const struct doc_table *table, int64_t count,
                                       cells_taker *take, void *taker, struct sc_error *error);

/* Reads a table, once for all formats, to settle its columns' styles and totals. */
SC_MUST_CHECK bool document_survey(const struct document *document, struct doc_table *table,
                                   struct sc_error *error);

/* Whether it has a total row, and that row's cells, which the arena owns. */
bool table_has_total(const struct doc_table *table);
const struct cell *table_totals(const struct doc_table *table, struct sc_arena *arena);
