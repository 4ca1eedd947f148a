/* A date or a value means here what it means to ORE, which has one spelling of a number and always
 * puts the day before the month. So nothing is ambiguous, and less is allowed than in CSV. */
#include "reporting/sources/ore_quotes.h"

#include <inttypes.h>
#include <math.h>

#include "reporting/sources/filling.h"

#define FIELD_SEPARATORS ",;\t "
#define DIGITS "0123456789"

enum { DATE, KEY, VALUE, FIELD_COUNT };
enum { LAST_SHORT_YEAR_OF_2000S = 80, FIRST_SERIAL = 367, LAST_SERIAL = 109574 };

struct quotes {
    file_t file;
    struct wanted wanted;
    struct filling *filling;
    sqlite3_stmt *claim; /* a date and key, which only their first line can */
    GString *line;
    int64_t line_number;
    bool after_return;
};

/* 9 is any digit, and - any of ORE's separators. */
static bool has_shape(const char *text, const char *shape)
{
    for (; *text && *shape; text++, shape++) {
        if (!strchr(*shape == '9' ? DIGITS : "-/.:", *text))
            return false;
    }
    return *text == *shape;
}

static int number_at(const char *text, int digits)
{
    int number = 0;
    for (int i = 0; i < digits; i++)
        number = 10 * number + g_ascii_digit_value(text[i]);
    return number;
}

static int day_of(int year, int month, int day)
{
    return year * 10000 + month * 100 + day;
}

/* A spreadsheet's count of days. */
static int day_of_serial(int serial)
{
    if (serial < FIRST_SERIAL || serial > LAST_SERIAL)
        return 0;
    GDate date = {0};
    g_date_set_dmy(&date, 30, G_DATE_DECEMBER, 1899);
    g_date_add_days(&date, (guint)serial);
    return day_of(g_date_get_year(&date), (int)g_date_get_month(&date), g_date_get_day(&date));
}

/* As the number YYYYMMDD, which need not be a day that exists. 0 for any other spelling. */
static int read_day(const char *text)
{
    if (has_shape(text, "99999999"))
        return number_at(text, 8);
    if (has_shape(text, "9999-99-99"))
        return day_of(number_at(text, 4), number_at(text + 5, 2), number_at(text + 8, 2));
    if (has_shape(text, "99-99-9999"))
        return day_of(number_at(text + 6, 4), number_at(text + 3, 2), number_at(text, 2));
    if (has_shape(text, "99-99-99")) {
        int year = number_at(text + 6, 2);
        return day_of(year + (year > LAST_SHORT_YEAR_OF_2000S ? 1900 : 2000),
                      number_at(text + 3, 2), number_at(text, 2));
    }
    size_t digits = strspn(text, DIGITS);
    return text[digits] == '\0' && digits <= 6 ? day_of_serial(number_at(text, (int)digits)) : 0;
}

static bool read_fields(char *const *fields, size_t count, char date[static 11], double *value,
                        struct sc_error *error)
{
    if (count != FIELD_COUNT)
        return sc_fail(
            error, SC_CODE_INVALID,
            "column %zu: ORE reads a line of three values, date, key and value, and this "
            "has %s",
            MIN(count, FIELD_COUNT) + 1, count < FIELD_COUNT ? "fewer" : "more");
    date_text(read_day(fields[DATE]), date);
    if (!sc_date_valid(date))
        return sc_fail(error, SC_CODE_INVALID,
                       "column \"date\": \"%.60s\" is not a date that ORE reads, such as 20260331 "
                       "or 2026-03-31",
                       fields[DATE]);
    char *end;
    *value = g_ascii_strtod(fields[VALUE], &end);
    return (*end == '\0' && isfinite(*value)) ||
           sc_fail(error, SC_CODE_INVALID,
                   "column \"value\": \"%.60s\" is not a number that ORE reads, such as 0.0125",
                   fields[VALUE]);
}

static bool take_quote(struct quotes *quotes, const struct record *record, struct sc_error *error)
{
    struct filling *filling = quotes->filling;
    for (int i = DATE; i <= KEY; i++)
        sqlite3_bind_text(quotes->claim, i + 1, record->cells[i].text, -1, SQLITE_STATIC);
    if (!tables_insert(quotes->claim, error))
        return false;
    if (sqlite3_changes(sqlite3_db_handle(quotes->claim)) == 0) {
        gathered_pass_over(filling->gathered, record->place.line);
        return true;
    }
    filling_look(filling, record);
    return filling_add(filling, record, error);
}

static bool take_line(struct quotes *quotes, struct sc_error *error)
{
    struct sc_span line = cell_trim((struct sc_span){quotes->line->str, quotes->line->len});
    struct record record = {.place.line = ++quotes->line_number, .cells = &line, .count = 1};
    if (line.length == 0 || line.text[0] == '#')
        return true;
    if (memchr(line.text, '\0', line.length))
        return sc_fail(error, SC_CODE_INVALID,
                       "line %" PRId64 " is not UTF-8 text; save the file as UTF-8, or give the "
                       "source an \"encoding\" such as utf-16",
                       record.place.line);
    g_autofree char *text = g_strndup(line.text, line.length);
    char *fields[FIELD_COUNT + 1], *rest = text, date[11];
    size_t count = 0;
    while (count <= FIELD_COUNT && (fields[count] = strtok_r(rest, FIELD_SEPARATORS, &rest)))
        count++;
    double numbers[FIELD_COUNT] = {NAN, NAN, NAN};
    if (count == 0)
        return true;
    if (!read_fields(fields, count, date, &numbers[VALUE], error)) {
        sc_error_set(error, error->code, "line %" PRId64 ", %s", record.place.line, error->message);
        return filling_leave_out(quotes->filling, &record, error);
    }
    struct sc_span cells[] = {sc_span_of(date), sc_span_of(fields[KEY]), sc_span_of(fields[VALUE])};
    return take_quote(quotes, &(struct record){record.place, cells, numbers, .count = FIELD_COUNT},
                      error);
}

static bool take_chunk(void *context, struct sc_span chunk, struct sc_error *error)
{
    struct quotes *quotes = context;
    for (const char *at = chunk.text; at < chunk.text + chunk.length; at++) {
        bool completes_end = *at == '\n' && quotes->after_return;
        quotes->after_return = *at == '\r';
        if (*at != '\n' && *at != '\r') {
            g_string_append_c(quotes->line, *at);
        } else if (!completes_end) {
            if (!take_line(quotes, error))
                return false;
            g_string_truncate(quotes->line, 0);
        }
    }
    return quotes->line->len <= RECORD_BYTES_MAX ||
           sc_fail(error, SC_CODE_TOO_LARGE, "line %" PRId64 " is longer than the limit of %d MiB",
                   quotes->line_number + 1, RECORD_BYTES_MAX >> 20);
}

static bool take_rows(struct filling *filling, void *context, struct sc_error *error)
{
    struct quotes *quotes = context;
    quotes->filling = filling;
    return file_pour(quotes->file, take_chunk, quotes, quotes->wanted, error) &&
           take_line(quotes, error);
}

bool ore_quotes_read(const struct source *source, file_t file, sqlite3 *db, struct wanted wanted,
                     struct gathered *gathered, struct sc_error *error)
{
    g_autoptr(sqlite3) seen = tables_create("", error); /* a temporary file */
    if (!seen ||
        !tables_run(seen, error,
                    "PRAGMA cache_size = -65536;" /* KiB: keys may come in any order */
                    "CREATE TABLE seen (date, key, PRIMARY KEY (date, key)) WITHOUT ROWID; BEGIN"))
        return false;
    g_autoptr(sqlite3_stmt) claim =
        tables_prepare(seen, error, "INSERT OR IGNORE INTO seen VALUES (?, ?)");
    g_autoptr(GString) line = g_string_new("");
    struct quotes quotes = {file, wanted, .claim = claim, .line = line};
    struct filling filling = {source, .db = db, .gathered = gathered};
    return claim && filling_run(&filling, take_rows, &quotes, error);
}
