#include "reporting/sources/filling.h"

#include <inttypes.h>

enum { ROW_TEXT_BYTES_MAX = 500 };

/* REAL, so that whole numbers do not divide as integers. */
static const char *const sql_types[] = {
    [COLUMN_TEXT] = "TEXT", [COLUMN_NUMBER] = "REAL", [COLUMN_DATE] = "TEXT"};

static sqlite3_stmt *make_table(const struct source *source, sqlite3 *db, struct sc_error *error)
{
    size_t declared = source->column_count, count = declared + (source->unpivot ? 2 : 0);
    g_autofree const char **names = g_new(const char *, count);
    g_autofree const char **types = g_new(const char *, count);
    for (size_t i = 0; i < count; i++) {
        const struct source_column *column = source_column_at(source, i);
        names[i] = column->sql_name;
        types[i] = sql_types[column->type];
    }
    return tables_add(db, source->table, names, types, count, error);
}

/* ---- Rows ---- */

void filling_look(struct filling *filling, const struct record *record)
{
    for (size_t i = 0; i < filling->column_count; i++)
        column_look(&filling->columns[i], record);
}

static char *text_of(const struct record *record)
{
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 0; i < record->count && text->len < ROW_TEXT_BYTES_MAX; i++)
        g_string_append_printf(text, "%s%.*s", i ? " | " : "",
                               (int)MIN(record->cells[i].length, ROW_TEXT_BYTES_MAX),
                               record->cells[i].text);
    return g_utf8_make_valid(text->str, (gssize)MIN(text->len, ROW_TEXT_BYTES_MAX));
}

static bool begin_omissions(struct filling *filling, struct sc_error *error)
{
    filling->first_omission = *error;
    g_autofree char *table = gathered_omissions_table(filling->source->table);
    filling->omit = tables_add(filling->db, table, (const char *[]){"line", "reason", "row"},
                               (const char *[]){"INTEGER", "TEXT", "TEXT"}, 3, error);
    return filling->omit != NULL;
}

bool filling_leave_out(struct filling *filling, const struct record *record, struct sc_error *error)
{
    int64_t tolerated = filling->source->tolerate;
    if (filling->gathered->left_out == tolerated)
        return tolerated > 0 &&
               sc_fail_within(error,
                              "more rows are bad than the %" PRId64 " that the source tolerates",
                              tolerated);
    if (!loader_pause(filling->loader, error) ||
        (filling->gathered->left_out++ == 0 && !begin_omissions(filling, error)))
        return false;
    sqlite3_bind_int64(filling->omit, 1, record->place.line);
    sqlite3_bind_text(filling->omit, 2, g_strdup(error->message), -1, g_free);
    sqlite3_bind_text(filling->omit, 3, text_of(record), -1, g_free);
    return tables_insert(filling->omit, error);
}

static bool insert_row(struct filling *filling, struct sc_error *error)
{
    filling->gathered->rows++;
    return loader_add(filling->loader, filling->row, error);
}

/* Has the heading read the name of a column, as a cell of the header's line. */
static bool read_heading(struct filling *filling, const struct column *column,
                         struct sc_error *error)
{
    struct sc_span name = sc_span_of(column->name);
    int64_t line = filling->header->place.line;
    column_look(filling->heading, &(struct record){.cells = &name, .count = 1});
    if (column_check(filling->heading, line, error) != VALUE_GOOD)
        return false;
    filling->row[filling->source->column_count] = column_take(filling->heading, line);
    return true;
}

static bool insert_unpivoted(struct filling *filling, int64_t line, struct sc_error *error)
{
    size_t declared = filling->source->column_count;
    for (size_t i = declared; i < filling->column_count; i++) {
        struct column *column = &filling->columns[i];
        if (column_is_null(column))
            continue;
        filling->row[declared + 1] = column_take(column, line);
        if (!read_heading(filling, column, error) || !insert_row(filling, error))
            return false;
    }
    return true;
}

/* A German file may be comma-separated, and show its decimal comma only in a column that nobody
 * declared. */
static void look_for_decimal_comma(struct filling *filling, const struct record *record)
{
    bool matters = false;
    for (size_t i = 0; i < filling->column_count; i++)
        matters |= column_doubts_point(&filling->columns[i]);
    for (size_t i = 0; matters && i < record->count; i++) {
        struct sc_span cell = record->cells[i];
        filling->dialect.has_decimal_comma |=
            memchr(cell.text, ',', cell.length) &&
            read_number(cell, DECIMAL_UNSTATED).ways == 1U << WAY_COMMA;
    }
}

bool filling_add(struct filling *filling, const struct record *record, struct sc_error *error)
{
    /* All are checked first, so that a row which is left out settles nothing. */
    int64_t line = record->place.line;
    for (size_t i = 0; i < filling->column_count; i++) {
        enum verdict verdict = column_check(&filling->columns[i], line, error);
        if (verdict != VALUE_GOOD)
            return verdict == VALUE_BAD && filling_leave_out(filling, record, error);
    }
    for (size_t i = 0; i < filling->source->column_count; i++)
        filling->row[i] = column_take(&filling->columns[i], line);
    look_for_decimal_comma(filling, record);
    return filling->heading ? insert_unpivoted(filling, line, error) : insert_row(filling, error);
}

/* ---- The whole table ---- */

static void lay_out_columns(struct filling *filling)
{
    const struct source *source = filling->source;
    const struct header *header = filling->header;
    filling->column_count = header ? header->position_count : source->column_count;
    filling->columns = g_new0(struct column, filling->column_count + 1);
    filling->row = g_new(struct db_value, source->column_count + 2);
    for (size_t i = 0; i < source->column_count; i++)
        filling->columns[i] = column_new(source, &source->columns[i], source->columns[i].name,
                                         header ? header->positions[i] : i);
    if (!header || !source->unpivot)
        return;
    const char *const *headings = source->unpivot->headings;
    for (size_t i = source->column_count; i < filling->column_count; i++)
        filling->columns[i] = column_new(source, &source->unpivot->value,
                                         headings ? headings[i - source->column_count]
                                                  : header->cells[header->positions[i]],
                                         header->positions[i]);
    filling->heading = &filling->columns[filling->column_count];
    *filling->heading = column_new(source, &source->unpivot->name, source->unpivot->name.name, 0);
}

static bool read_once(struct filling *filling, row_reader *read, void *context,
                      struct sc_error *error)
{
    gathered_reset(filling->gathered);
    filling->loader = loader_new(make_table(filling->source, filling->db, error));
    bool was_read =
        filling->loader && read(filling, context, error) && loader_finish(filling->loader, error);
    g_clear_pointer(&filling->loader, loader_free);
    sqlite3_finalize(g_steal_pointer(&filling->omit));
    return was_read;
}

static bool fill(struct filling *filling, row_reader *read, void *context, struct sc_error *error)
{
    const struct header *header = filling->header;
    filling->dialect.comma_separated =
        header && header->separator && (header->separator == ',' || header->count == 1);
    size_t count = filling->column_count + (filling->heading != NULL);
    for (bool again = true; again;) {
        if (!tables_run(filling->db, error, "BEGIN") || !read_once(filling, read, context, error) ||
            !columns_settle(filling->columns, count, filling->dialect, &again, error) ||
            !tables_run(filling->db, error, again ? "ROLLBACK" : "COMMIT"))
            return false;
    }
    return true;
}

bool filling_run(struct filling *filling, row_reader *read, void *context, struct sc_error *error)
{
    lay_out_columns(filling);
    bool filled = fill(filling, read, context, error);
    for (size_t i = 0; i <= filling->column_count; i++)
        column_clear(&filling->columns[i]);
    g_clear_pointer(&filling->columns, g_free);
    g_clear_pointer(&filling->row, g_free);
    int64_t left_out = filling->gathered->left_out;
    if (filled && left_out > 0)
        gathered_warn(filling->gathered, "%" PRId64 " %s left out, %s %s", left_out,
                      left_out == 1 ? "row was" : "rows were",
                      left_out == 1 ? "at" : "the first at", filling->first_omission.message);
    return filled;
}
