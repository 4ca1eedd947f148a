/* book.h: libxlsxwriter, made to keep within Excel's limits without losing anything.
 * Each sheet is written from the top down, and only one row of it is held in memory. */
#pragma once

#include <glib.h>
#include <xlsxwriter.h>

#include "proto/error.h"

enum { SHEET_ROWS_MAX = 1048576, CELL_CHARACTERS_MAX = 32767, SHEET_NAME_CHARACTERS_MAX = 31 };

/* The first fault stays, and book_finish() gives it. Borrows `path`. */
typedef struct book book_t;
struct book *book_new(const char *path, const char *title, int64_t created_ns, bool is_huge);
SC_MUST_CHECK bool book_finish(struct book *book, struct sc_error *error);
void book_free(struct book *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(book_t, book_free)

/* Named as closely to `name` as Excel allows, and unlike any other. NULL after a fault. */
lxw_worksheet *book_add_sheet(struct book *book, const char *name);

enum emphasis { BODY, RIGHT, WRAPPED, TITLE, LABEL, CAUTION, HEADING, HEADING_RIGHT, TOTAL };

/* Where a cell goes, and how it looks. Nothing is written to a sheet that is NULL. */
struct spot {
    lxw_worksheet *sheet;
    lxw_row_t row;
    lxw_col_t column;
    enum emphasis emphasis;
};

/* Always as text. What a cell cannot hold is cut with a notice, and goes whole to another sheet. */
void book_put_text(struct book *book, struct spot spot, const char *text);

/* `pattern` is a number format, and may be NULL. */
void book_put_number(struct book *book, struct spot spot, double number, const char *pattern);
