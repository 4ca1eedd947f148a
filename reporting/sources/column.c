#include "reporting/sources/column.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* UTF-8's first byte for U+0300. Text below that is composed already. */
enum { FIRST_COMBINING_BYTE = 0xcc };

static struct reading read_cell(const struct column *column, enum decimal_mark mark,
                                enum date_order order)
{
    switch (column->declared->type) {
    case COLUMN_NUMBER:
        return read_number(column->cell, mark);
    case COLUMN_DATE:
        return read_date(column->cell, order);
    default:
        return (struct reading){0};
    }
}

struct column column_new(const struct source *source, const struct source_column *declared,
                         const char *name, size_t position)
{
    return (struct column){source, declared, name, position, .ways = EITHER_WAY};
}

void column_clear(struct column *column)
{
    g_free(column->composed);
}

void column_look(struct column *column, const struct record *record)
{
    bool present = column->position < record->count;
    double number = present && record->numbers ? record->numbers[column->position] : NAN;
    column->cell = present ? record->cells[column->position] : SC_LITERAL("");
    column->is_stored_number = column->declared->type == COLUMN_NUMBER && isfinite(number);
    column->reading = column->is_stored_number
                          ? (struct reading){.ways = EITHER_WAY, .values = {number, number}}
                          : read_cell(column, column->source->decimal, column->source->date_order);
}

bool column_is_null(const struct column *column)
{
    return column->cell.length == 0 || column->reading.none;
}

static bool is_from_query(const struct column *column)
{
    return column->source->format == SOURCE_SQLITE || column->source->format == SOURCE_REPORT;
}

/* What a column's values are counted in. */
static const char *unit_of(const struct column *column)
{
    return is_from_query(column) ? "row" : "line";
}

static bool blame(const struct column *column, int64_t line, struct sc_error *error)
{
    return sc_fail_within(error, "%s %" PRId64 ", column \"%.80s\"", unit_of(column), line,
                          column->name);
}

static bool check_text(struct column *column, struct sc_error *error)
{
    struct sc_span cell = column->cell;
    size_t plain = 0;
    while (plain < cell.length && (signed char)cell.text[plain] > 0)
        plain++;
    column->may_be_decomposed = false;
    for (size_t i = plain; i < cell.length; i++)
        column->may_be_decomposed |= (unsigned char)cell.text[i] >= FIRST_COMBINING_BYTE;
    return plain == cell.length || g_utf8_validate_len(cell.text, cell.length, NULL) ||
           sc_fail(error, SC_CODE_INVALID, "\"%.*s\" is not UTF-8 text%s", CELL_ARGS(cell),
                   is_from_query(column) ? ""
                                         : "; save the file as UTF-8, or give the source an "
                                           "\"encoding\" such as windows-1252");
}

/* Composed, so that an é joins with an é whichever system wrote it. */
static struct db_value take_text(struct column *column)
{
    struct sc_span cell = column->cell;
    if (!column->may_be_decomposed || column->declared->verbatim)
        return DB_SPAN(cell);
    g_free(column->composed);
    column->composed = g_utf8_normalize(cell.text, (gssize)cell.length, G_NORMALIZE_NFC);
    return DB_TEXT(column->composed);
}

static const char *setting_of(const struct column *column)
{
    return column->declared->type == COLUMN_NUMBER ? "decimal" : "date_order";
}

static bool refuse_value(const struct column *column, struct sc_error *error)
{
    bool is_number = column->declared->type == COLUMN_NUMBER;
    if (column->reading.ways != NO_WAY)
        return sc_fail(error, SC_CODE_INVALID,
                       "\"%.*s\" and %s %" PRId64 "'s \"%s\" disagree about %s; write the whole "
                       "column one way",
                       CELL_ARGS(column->cell), unit_of(column), column->settler.line,
                       column->settler.text,
                       is_number ? "the decimal mark" : "the order of day and month");
    bool fits_otherwise = read_cell(column, DECIMAL_UNSTATED, DATE_ORDER_DMY).ways != NO_WAY ||
                          read_cell(column, DECIMAL_UNSTATED, DATE_ORDER_MDY).ways != NO_WAY;
    if (fits_otherwise)
        return sc_fail(error, SC_CODE_INVALID, "\"%.*s\" needs the source's \"%s\" to be %s",
                       CELL_ARGS(column->cell), setting_of(column),
                       is_number ? "the other mark" : "its order: \"dmy\", \"mdy\" or \"ymd\"");
    if (!is_number && column->cell.length == strlen("46112") &&
        read_number(column->cell, DECIMAL_UNSTATED).ways == EITHER_WAY)
        return sc_fail(error, SC_CODE_INVALID,
                       "\"%.*s\" is not a date; if it is a spreadsheet's count of days, format the "
                       "column as dates and save it again",
                       CELL_ARGS(column->cell));
    return sc_fail(error, SC_CODE_INVALID, "\"%.*s\" is not a %s", CELL_ARGS(column->cell),
                   is_number ? "number" : "date, such as 2026-03-31 or 31 Mar 2026");
}

enum verdict column_check(struct column *column, int64_t line, struct sc_error *error)
{
    if (column_is_null(column) ||
        (column->declared->type == COLUMN_TEXT
             ? check_text(column, error)
             : (column->ways & column->reading.ways) != NO_WAY ||
                   (check_text(column, error) && refuse_value(column, error))))
        return VALUE_GOOD;
    blame(column, line, error);
    return column->reading.ways == NO_WAY ? VALUE_BAD : VALUE_AT_ODDS;
}

static void remember(struct witness *witness, int64_t line, struct sc_span cell)
{
    witness->line = line;
    snprintf(witness->text, sizeof witness->text, "%.*s", SC_SPAN_ARGS(cell));
}

static bool has_comma(struct sc_span cell)
{
    return memchr(cell.text, ',', cell.length) != NULL;
}

/* Whether a value such as 1,234 is in doubt, and not only ones such as 1.085. */
static bool doubts_comma(const struct column *column)
{
    return has_comma(sc_span_of(column->ambiguous.text));
}

static struct db_value take_value(struct column *column, int64_t line)
{
    const struct reading *reading = &column->reading;
    unsigned ways = column->ways & reading->ways;
    if (column->is_stored_number && !column->stored.line)
        remember(&column->stored, line, column->cell);
    if (ways != column->ways)
        remember(&column->settler, line, column->cell);
    if (ways == EITHER_WAY && reading->values[0] != reading->values[1] &&
        (!column->ambiguous.line || (has_comma(column->cell) && !doubts_comma(column))))
        remember(&column->ambiguous, line, column->cell);
    column->ways = ways;

    double value = reading->values[ways & 1U ? 0 : 1];
    if (column->declared->type == COLUMN_NUMBER)
        return DB_REAL(value);
    date_text(value, column->date);
    return DB_SPAN(((struct sc_span){column->date, sizeof column->date - 1}));
}

struct db_value column_take(struct column *column, int64_t line)
{
    if (column_is_null(column))
        return DB_NULL;
    return column->declared->type == COLUMN_TEXT ? take_text(column) : take_value(column, line);
}

bool column_doubts_point(const struct column *column)
{
    return column->ambiguous.line && column->ways == EITHER_WAY &&
           column->declared->type == COLUMN_NUMBER;
}

static bool some_number_is(const struct column *columns, size_t count, int way)
{
    for (size_t i = 0; i < count; i++) {
        if (columns[i].declared->type == COLUMN_NUMBER && columns[i].ways == 1U << way)
            return true;
    }
    return false;
}

static bool refuse_ambiguity(const struct column *column, struct sc_error *error)
{
    sc_error_set(error, SC_CODE_INVALID,
                 "\"%s\" can be read two ways, and no other value in the column settles it; give "
                 "the source %s",
                 column->ambiguous.text,
                 column->declared->type == COLUMN_NUMBER
                     ? "\"decimal\": \"point\" (as in 1,234.50) or \"comma\" (as in 1.234,50)"
                     : "\"date_order\": \"dmy\" (day first) or \"mdy\" (month first)");
    return blame(column, column->ambiguous.line, error);
}

/* Given German figures, a numeric column of SQLite keeps 1.234,50 as text, but turns 1.234 into a
 * number that is a thousand times too small. Nothing can tell which numbers came about like that.
 */
static bool refuse_mixture(const struct column *column, struct sc_error *error)
{
    sc_error_set(error, SC_CODE_INVALID,
                 "%s is stored as a number, but row %" PRId64 "'s \"%s\" is text with a decimal "
                 "comma, so SQLite may have misread the first; store the whole column one way",
                 column->stored.text, column->settler.line, column->settler.text);
    return blame(column, column->stored.line, error);
}

bool columns_settle(struct column *columns, size_t count, struct dialect dialect, bool *again,
                    struct sc_error *error)
{
    /* 1.085 is the plain decimal that it seems, where the rest of the file speaks only for that. */
    bool points_are_plain =
        (dialect.comma_separated || some_number_is(columns, count, WAY_POINT)) &&
        !dialect.has_decimal_comma && !some_number_is(columns, count, WAY_COMMA);
    *again = false;
    for (struct column *column = columns; column < columns + count; column++) {
        if (column->stored.line && column->ways == 1U << WAY_COMMA)
            return refuse_mixture(column, error);
        if (!column->ambiguous.line)
            continue;
        if (column->ways == EITHER_WAY) {
            if (column->declared->type != COLUMN_NUMBER || !points_are_plain ||
                doubts_comma(column))
                return refuse_ambiguity(column, error);
            column->ways = 1U << WAY_POINT;
        }
        *again |= !(column->ways & 1U);
        column->ambiguous.line = 0;
    }
    return true;
}
