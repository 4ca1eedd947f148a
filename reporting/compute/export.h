/* export.h: a source's rows as the text file that a program reads. */
#pragma once

#include "reporting/compute/share.h"

struct export_format {
    const char *columns;           /* SQL */
    const char *opening, *closing; /* of the file */
    bool has_header;
    /* Appends the row at hand, or says what is wrong with it. */
    const char *(*write_row)(GString *text, sqlite3_stmt *row);
};

/* RFC 4180 with LF: numbers with a point and every digit, nothing for NULL, and "" for no text. */
extern const struct export_format export_csv;

/* ORE's own: CSV without quotes, whose header begins with # or is left out; a portfolio; and the
 * lines of quotes and fixings. */
extern const struct export_format export_ore_csv, export_ore_bare_csv, export_ore_portfolio,
    export_ore_quotes;

SC_MUST_CHECK bool export_share(const struct export_format *format, struct shares *shares,
                                int share, const char *path, struct wanted wanted,
                                struct sc_error *error);
