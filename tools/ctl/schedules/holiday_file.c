#include "tools/ctl/schedules/holiday_file.h"

#include <inttypes.h>

#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/schedules.h"
#include "reporting/sources/records.h"
#include "reporting/sources/spelling.h"
#include "tools/ctl/output.h"

#define WEEKDAY "(mon|tue|wed|thu|fri|sat|sun)(s|r|rs|day|sday|nesday|rsday|urday)?\\b\\.?"
#define MONTH "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"

enum { COLUMNS_MAX = 32, ROWS_MAX = 2 * SC_CALENDAR_DATES_MAX, DATE_BYTES_MAX = 48 };

struct cell {
    const char *text;    /* on one line, with single spaces; NULL past the row's end */
    struct reading date; /* with which it begins, if it has any ways */
    const char *rest;    /* after that date */
};

struct row {
    int64_t line;
    struct cell cells[COLUMNS_MAX];
};

/* The file, as one separator divides it, without its blank lines and comments. */
struct sheet {
    const struct holiday_file *file;
    struct sc_arena *arena;
    GArray *rows;
    int dates[COLUMNS_MAX]; /* how many each column has */
    int clean_rows;         /* in which some cell is a date and nothing else */
};

static const struct row *row_at(const struct sheet *sheet, unsigned index)
{
    return &g_array_index(sheet->rows, struct row, index);
}

static bool matches(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

/* ---- Cells ---- */

static const char *on_one_line(struct sc_span cell, struct sc_arena *arena)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = cell.text; at < cell.text + cell.length; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isspace(character) && !g_unichar_iscntrl(character))
            g_string_append_unichar(text, character);
        else if (text->len > 0 && text->str[text->len - 1] != ' ')
            g_string_append_c(text, ' ');
    }
    return sc_arena_copy(arena, sc_span_of(g_strchomp(text->str)));
}

static const char *after_weekday(const char *text)
{
    size_t letters = 0;
    while (g_ascii_isalpha(text[letters]))
        letters++;
    const char *rest = text + letters + strspn(text + letters, "., ");
    return letters >= 3 && *rest && matches("^" WEEKDAY, text) ? rest : text;
}

/* The date is the longest run of words at the cell's start that spells one. */
static struct cell read_cell(const char *text, enum date_order order)
{
    struct cell cell = {.text = text, .rest = ""};
    const char *start = strpbrk(text, "0123456789") ? after_weekday(text) : "";
    for (size_t end = MIN(strlen(start), DATE_BYTES_MAX); end > 0 && !cell.date.ways; end--) {
        if (start[end] != '\0' && start[end] != ' ' &&
            !(start[end] == ':' && start[end + 1] == ' '))
            continue;
        cell.date = read_date((struct sc_span){start, end}, order);
        cell.rest = start + end + strspn(start + end, " #:-");
    }
    return cell;
}

/* ---- The sheet ---- */

static bool add_row(struct sheet *sheet, const struct record *record, struct sc_error *error)
{
    struct row row = {.line = record->place.line};
    bool clean = false;
    for (size_t i = 0; i < MIN(record->count, COLUMNS_MAX); i++) {
        struct sc_span text = record->cells[i];
        if (text.length > 0 && !g_utf8_validate_len(text.text, text.length, NULL))
            return sc_fail(error, SC_CODE_INVALID,
                           "line %" PRId64 " is not UTF-8; save the file as that", row.line);
        struct cell *cell = &row.cells[i];
        *cell =
            read_cell(text.length > 0 ? on_one_line(text, sheet->arena) : "", sheet->file->order);
        sheet->dates[i] += cell->date.ways != NO_WAY;
        clean |= cell->date.ways != NO_WAY && !*cell->rest;
    }
    sheet->clean_rows += clean;
    g_array_append_val(sheet->rows, row);
    return sheet->rows->len <= ROWS_MAX ||
           sc_fail(error, SC_CODE_TOO_LARGE, "a calendar has at most %d dates",
                   SC_CALENDAR_DATES_MAX);
}

static bool fill(struct sheet *sheet, struct records *records, char separator,
                 struct sc_error *error)
{
    records_seek(records, FILE_START, separator);
    for (const struct record *record; (record = records_next(records, error));) {
        if (record->filled > 0 && record->cells[record->first_filled].text[0] != '#' &&
            !add_row(sheet, record, error))
            return false;
    }
    return error->code == SC_CODE_NONE;
}

static size_t column_with_most_dates(const struct sheet *sheet)
{
    size_t best = 0;
    for (size_t i = 1; i < COLUMNS_MAX; i++)
        best = sheet->dates[i] > sheet->dates[best] ? i : best;
    return best;
}

static int score_of(const struct sheet *sheet)
{
    return sheet->dates[column_with_most_dates(sheet)] + sheet->clean_rows;
}

/* By the separator that brings out the most dates. The caller frees sheet->rows in any case. */
static bool read_sheet(struct sheet *sheet, struct sc_error *error)
{
    g_auto(file_t) file = file_open(sheet->file->path, error);
    if (file < 0)
        return false;
    g_autoptr(records_t) records = records_new(file, ALWAYS_WANTED);
    int best = -1;
    bool sound = false;
    for (const char *separator = "\t;,|"; *separator; separator++) {
        struct sheet trial = {sheet->file, sheet->arena,
                              .rows = g_array_new(false, false, sizeof(struct row))};
        struct sc_error fault = {0};
        bool filled = fill(&trial, records, *separator, &fault);
        if (score_of(&trial) < best || (score_of(&trial) == best && (sound || !filled))) {
            g_array_unref(trial.rows);
            continue;
        }
        g_clear_pointer(&sheet->rows, g_array_unref);
        *sheet = trial;
        *error = fault;
        best = score_of(sheet);
        sound = filled;
    }
    return sound;
}

/* ---- Columns ---- */

static bool find_heading(const struct sheet *sheet, size_t *column, struct sc_error *error)
{
    for (unsigned i = 0; i < sheet->rows->len; i++) {
        const struct cell *cells = row_at(sheet, i)->cells;
        for (*column = 0; *column < COLUMNS_MAX && cells[*column].text; ++*column) {
            if (g_ascii_strcasecmp(cells[*column].text, sheet->file->column) == 0)
                return true;
        }
    }
    return sc_fail(error, SC_CODE_INVALID, "no column has the heading \"%s\"", sheet->file->column);
}

/* A second date beside the first may be the day that is observed, or the end of a closure. */
static bool find_dates(const struct sheet *sheet, size_t *column, struct sc_error *error)
{
    if (sheet->file->column)
        return find_heading(sheet, column, error);
    *column = column_with_most_dates(sheet);
    for (unsigned i = 0; i < sheet->rows->len; i++) {
        const struct row *row = row_at(sheet, i);
        const struct cell *first = &row->cells[*column];
        for (const struct cell *cell = row->cells; cell < row->cells + COLUMNS_MAX; cell++) {
            if (first->date.ways && cell->date.ways && strcmp(cell->text, first->text) != 0)
                return sc_fail(error, SC_CODE_INVALID,
                               "line %" PRId64 " has two dates, %s and %s; name the heading of the "
                               "holidays with --column, or put each on a line of its own",
                               row->line, first->text, cell->text);
        }
    }
    return true;
}

static bool could_be_a_name(const struct cell *cell)
{
    return !cell->date.ways && matches("^(?!" WEEKDAY "$).*\\pL", cell->text);
}

/* The column with the most different words beside the dates; theirs, if there is none. */
static size_t find_names(const struct sheet *sheet, size_t dates)
{
    size_t best = dates;
    unsigned most = 0;
    for (size_t column = 0; column < COLUMNS_MAX; column++) {
        g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
        for (unsigned i = 0; i < sheet->rows->len; i++) {
            const struct cell *cells = row_at(sheet, i)->cells;
            if (cells[dates].date.ways && could_be_a_name(&cells[column]))
                g_hash_table_add(names, (void *)cells[column].text);
        }
        if (g_hash_table_size(names) > most) {
            most = g_hash_table_size(names);
            best = column;
        }
    }
    return best;
}

/* ---- Dates ---- */

static bool has_any_date(const struct row *row)
{
    for (size_t i = 0; i < COLUMNS_MAX; i++) {
        if (row->cells[i].date.ways)
            return true;
    }
    return false;
}

static bool looks_like_a_date(const char *text)
{
    return matches("^(" WEEKDAY ",? )?(\\d+[-/.]\\w|\\d{5}|\\d\\d?(st|nd|rd|th|\\.)? " MONTH
                   "|" MONTH "\\pL*\\.? \\d\\d?(\\D|$))",
                   text);
}

/* Titles, headings and footers have no date in the column. A line that was meant to have one must
 * not pass for those. */
static bool check_undated(const struct sheet *sheet, unsigned index, size_t column,
                          bool between_dates, struct sc_error *error)
{
    const struct row *row = row_at(sheet, index);
    const char *text = row->cells[column].text ? row->cells[column].text : "";
    if (matches("^\\d{4}:?$", row->cells[0].text) && (column == 0 || !*text))
        return true; /* it heads a year */
    if (between_dates || looks_like_a_date(text) || (sheet->file->column && has_any_date(row)))
        return sc_fail(error, SC_CODE_INVALID,
                       "line %" PRId64
                       ": \"%.60s\" is not a date such as 2026-12-25%s; mend it, or "
                       "begin the line with # to leave it out",
                       row->line, text, sheet->file->order ? " in that --date-order" : "");
    bool is_heading = !has_any_date(row) && index + 1 < sheet->rows->len &&
                      row_at(sheet, index + 1)->cells[column].date.ways;
    if (!is_heading)
        remark("%s: line %" PRId64 " is not taken for a holiday.", sheet->file->path, row->line);
    return true;
}

/* "2026-12-24 to 2026-12-28" must not read as one holiday with an odd name. */
static bool check_single(const struct sheet *sheet, const struct row *row, const struct cell *cell,
                         struct sc_error *error)
{
    for (const char *word = cell->rest; word; word = strchr(word, ' ')) {
        word += *word == ' ';
        if (read_cell(word, sheet->file->order).date.ways)
            return sc_fail(error, SC_CODE_INVALID,
                           "line %" PRId64 ": \"%.60s\" has two dates; put each holiday on a line "
                           "of its own",
                           row->line, cell->text);
    }
    return true;
}

static bool check_rows(const struct sheet *sheet, size_t column, struct sc_error *error)
{
    int dates_seen = 0;
    if (sheet->dates[column] == 0)
        return sc_fail(error, SC_CODE_INVALID,
                       "no dates were found; give one such as 2026-12-25 on each line, or a CSV "
                       "file with a column of them, and for years of two digits --date-order");
    for (unsigned i = 0; i < sheet->rows->len; i++) {
        const struct row *row = row_at(sheet, i);
        const struct cell *cell = &row->cells[column];
        dates_seen += cell->date.ways != NO_WAY;
        bool between = dates_seen > 0 && dates_seen < sheet->dates[column];
        if (cell->date.ways ? !check_single(sheet, row, cell, error)
                            : !check_undated(sheet, i, column, between, error))
            return false;
    }
    return true;
}

/* Whether the day or the month comes first, which is the same throughout the file. */
static bool settle_way(const struct sheet *sheet, size_t column, int *way, struct sc_error *error)
{
    unsigned ways = EITHER_WAY;
    const struct row *open = NULL;
    for (unsigned i = 0; i < sheet->rows->len; i++) {
        const struct row *row = row_at(sheet, i);
        const struct reading *date = &row->cells[column].date;
        if (date->ways && !(ways &= date->ways))
            return sc_fail(error, SC_CODE_INVALID,
                           "line %" PRId64 ": \"%.60s\" has its day and month the other way round "
                           "from the dates above it",
                           row->line, row->cells[column].text);
        if (!open && date->values[WAY_DAY_FIRST] != date->values[WAY_MONTH_FIRST])
            open = row;
    }
    *way = ways & 1U << WAY_DAY_FIRST ? WAY_DAY_FIRST : WAY_MONTH_FIRST;
    return ways != EITHER_WAY || !open ||
           sc_fail(error, SC_CODE_INVALID,
                   "line %" PRId64 ": \"%.60s\" may have its day or its month first, and no other "
                   "date tells; state --date-order dmy or mdy",
                   open->line, open->cells[column].text);
}

static cJSON *holidays_of(const struct sheet *sheet, size_t dates, int way)
{
    size_t names = find_names(sheet, dates);
    cJSON *holidays = cJSON_CreateArray();
    for (unsigned i = 0; i < sheet->rows->len; i++) {
        const struct cell *cells = row_at(sheet, i)->cells;
        if (!cells[dates].date.ways)
            continue;
        char date[sizeof "YYYY-MM-DD"];
        date_text(cells[dates].date.values[way], date);
        const char *words = names != dates && cells[names].text ? cells[names].text : "";
        words = *words ? words : cells[dates].rest;
        g_autofree char *name = g_strndup(words, SC_ID_BYTES_MAX);
        const char *end;
        g_utf8_validate(name, -1, &end);
        name[end - name] = '\0';
        cJSON *holiday = sc_add_object_item(holidays);
        sc_add_text(holiday, "date", date);
        sc_add_text(holiday, "name", *g_strchomp(name) ? name : NULL);
    }
    return holidays;
}

cJSON *holiday_file_read(struct holiday_file file, struct sc_error *error)
{
    SC_ARENA(arena);
    struct sheet sheet = {.file = &file, .arena = &arena};
    size_t column;
    int way;
    bool read = read_sheet(&sheet, error) && find_dates(&sheet, &column, error) &&
                check_rows(&sheet, column, error) && settle_way(&sheet, column, &way, error);
    g_autoptr(GArray) rows = sheet.rows;
    if (read)
        return holidays_of(&sheet, column, way);
    if (rows)
        sc_error_prefix(error, "%s", file.path);
    return NULL;
}
