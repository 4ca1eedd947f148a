#include "reporting/compute/export.h"

#include <inttypes.h>

#include "reporting/artifacts/file.h"
#include "reporting/sql/values.h"

static const char *text_at(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static void append_cell(GString *text, const char *cell)
{
    if (*cell && !strpbrk(cell, ",\"\r\n")) {
        g_string_append(text, cell);
        return;
    }
    g_string_append_c(text, '"');
    for (; *cell; cell++)
        g_string_append_len(text, *cell == '"' ? "\"\"" : cell, *cell == '"' ? 2 : 1);
    g_string_append_c(text, '"');
}

static void write_header(GString *text, sqlite3_stmt *rows)
{
    for (int i = 0, count = sqlite3_column_count(rows); i < count; i++) {
        append_cell(text, sqlite3_column_name(rows, i));
        g_string_append_c(text, i + 1 < count ? ',' : '\n');
    }
}

static const char *write_csv_row(GString *text, sqlite3_stmt *row)
{
    for (int i = 0, count = sqlite3_column_count(row); i < count; i++) {
        if (sqlite3_column_type(row, i) == SQLITE_FLOAT)
            g_string_append(text, real_text(sqlite3_column_double(row, i)).text);
        else if (sqlite3_column_type(row, i) != SQLITE_NULL)
            append_cell(text, text_at(row, i));
        else if (count == 1) /* readers pass over a blank line */
            append_cell(text, "");
        g_string_append_c(text, i + 1 < count ? ',' : '\n');
    }
    return NULL;
}

/* ORE's reader of sensitivities knows no quotes, and passes over a line that begins with #. */
static const char *write_unquoted_row(GString *text, sqlite3_stmt *row)
{
    for (int i = 0, count = sqlite3_column_count(row); i < count; i++) {
        int type = sqlite3_column_type(row, i);
        if (type == SQLITE_FLOAT) {
            g_string_append(text, real_text(sqlite3_column_double(row, i)).text);
        } else if (type != SQLITE_NULL) {
            const char *cell = text_at(row, i);
            if (strpbrk(cell, ",\r\n") || (i == 0 && *cell == '#'))
                return "has a comma or a line break in a value, or begins with #, which ORE would "
                       "misread";
            g_string_append(text, cell);
        }
        g_string_append_c(text, i + 1 < count ? ',' : '\n');
    }
    return NULL;
}

static const char *write_trade(GString *text, sqlite3_stmt *row)
{
    if (sqlite3_column_type(row, 0) != SQLITE_TEXT)
        return "has no <Trade> in its column xml";
    g_string_append_printf(text, "  %s\n", text_at(row, 0));
    return NULL;
}

/* A row with no value is no quote. */
static const char *write_quote(GString *text, sqlite3_stmt *row)
{
    int type = sqlite3_column_type(row, 2);
    if (type == SQLITE_NULL)
        return NULL;
    if (type != SQLITE_FLOAT && type != SQLITE_INTEGER)
        return "has a value that is not a number";
    for (int i = 0; i < 2; i++) {
        const char *field = text_at(row, i);
        if (!field || !*field || *field == '#' || strpbrk(field, ",; \t\r\n"))
            return "has a date or key that is missing, or that ORE would take for several";
        g_string_append_printf(text, "%s ", field);
    }
    g_string_append(text, real_text(sqlite3_column_double(row, 2)).text);
    g_string_append_c(text, '\n');
    return NULL;
}

const struct export_format export_csv = {"*", "", "", true, write_csv_row};
const struct export_format export_ore_csv = {"*", "#", "", true, write_unquoted_row};
const struct export_format export_ore_bare_csv = {"*", "", "", false, write_unquoted_row};
const struct export_format export_ore_quotes = {"date, key, value", "", "", false, write_quote};
const struct export_format export_ore_portfolio = {"xml", "<?xml version=\"1.0\"?>\n<Portfolio>\n",
                                                   "</Portfolio>\n", false, write_trade};

static bool flush(GString *text, file_t file, struct sc_error *error)
{
    bool written = file_write(file, (struct sc_span){text->str, text->len}, error);
    g_string_truncate(text, 0);
    return written;
}

bool export_share(const struct export_format *format, struct shares *shares, int share,
                  const char *path, struct wanted wanted, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) rows = shares_select(shares, share, format->columns, error);
    if (!rows)
        return sc_fail(error, error->code, "%s (the columns needed are: %s)", error->message,
                       format->columns);
    g_auto(file_t) file = file_create(path, error);
    if (file < 0)
        return false;
    g_autoptr(GString) text = g_string_new(format->opening);
    if (format->has_header)
        write_header(text, rows);
    int status;
    for (int64_t number = 1; (status = sqlite3_step(rows)) == SQLITE_ROW; number++) {
        const char *fault = format->write_row(text, rows);
        if (fault)
            return sc_fail(error, SC_CODE_INVALID, "row %" PRId64 " %s", number, fault);
        if (text->len >= FILE_CHUNK_BYTES &&
            !(flush(text, file, error) && still_wanted(wanted, error)))
            return false;
    }
    g_string_append(text, format->closing);
    return status == SQLITE_DONE ? flush(text, file, error)
                                 : tables_fail(sqlite3_db_handle(rows), error);
}
