/* A program's CSV file. No person saved it, so it is read strictly: the header comes first, every
 * row is whole, and numbers have a point. */
#include <inttypes.h>
#include <math.h>

#include "reporting/compute/join_table.h"
#include "reporting/sources/records.h"
#include "reporting/sources/source.h"
#include "reporting/sql/values.h"

enum { EXACT_DIGITS = 15 };

/* Such as 007, or an account number of which a double would lose the end. */
static bool is_code(const char *text, double number)
{
    if (text[0] == '0' && g_ascii_isdigit(text[1]))
        return true;
    size_t digits = strspn(text, "0123456789");
    if (text[digits] != '\0' || digits <= EXACT_DIGITS)
        return false;
    g_autofree char *held = g_strdup_printf("%.0f", number);
    return !g_str_equal(held, text);
}

/* As a program that follows its locale writes 1234,5 or 1,234.5. */
static bool has_comma_in_digits(const char *text)
{
    return strchr(text, ',') && text[strspn(text, "0123456789,.-")] == '\0';
}

static bool tells_of_failure(const char *text)
{
    static const char *const words[] = {"err",   "error",   "fail",  "failed", "#div/0!",
                                        "#num!", "#value!", "#ref!", "#name?"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    }
    return false;
}

enum cell_kind join_cell_kind(const char *text)
{
    static const char *const no_numbers[] = {"NA", "N/A", "NULL", "null", "None", NULL};
    if (!*text || g_str_equal(text, "#N/A"))
        return CELL_NULL;
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (*end && has_comma_in_digits(text))
        return CELL_BAD_NUMBER;
    if (*end && tells_of_failure(text))
        return CELL_FAILURE;
    if (*end || strpbrk(text, "xX"))
        return g_strv_contains(no_numbers, text) ? CELL_NO_NUMBER : CELL_TEXT;
    if (!isfinite(number))
        return CELL_BAD_NUMBER;
    return is_code(text, number) ? CELL_TEXT : CELL_NUMBER;
}

/* A blank line is no row, but "" and ,, are. */
static const struct record *next_row(struct records *records, struct sc_error *error)
{
    const struct record *record;
    while ((record = records_next(records, error)) && record->count == 0)
        continue;
    return record;
}

/* The separator is the first that divides the header. */
static const struct record *read_header(struct records *records, struct sc_error *error)
{
    for (const char *separator = ",;\t"; *separator; separator++) {
        records_seek(records, FILE_START, *separator);
        const struct record *header = next_row(records, error);
        if (header && header->count > 1)
            return header;
    }
    records_seek(records, FILE_START, ',');
    const struct record *header = next_row(records, error);
    if (!header && error->code == SC_CODE_NONE)
        sc_error_set(error, SC_CODE_INVALID, "it is empty, where even no rows need a header");
    return header;
}

static GPtrArray *name_columns(const struct record *header, const struct join_dialect *dialect)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < header->count; i++) {
        g_autofree char *heading =
            g_utf8_make_valid(header->cells[i].text, (gssize)header->cells[i].length);
        g_autofree char *name = dialect->column_name(heading);
        g_ptr_array_add(names, *name ? g_strdup(name) : g_strdup_printf("column_%zu", i + 1));
    }
    result_names_distinguish(names);
    return names;
}

struct reading {
    struct join_part part;
    const char *file;
    GString *cell;
};

static bool bind_cell(struct reading *reading, const struct record *row, size_t position,
                      struct sc_error *error)
{
    struct join_column *column = reading->part.columns->pdata[position];
    struct sc_span cell = row->cells[position];
    if (!g_utf8_validate_len(cell.text, cell.length, NULL))
        return sc_fail(error, SC_CODE_INVALID, "line %" PRId64 ", column \"%s\": it is not UTF-8",
                       row->place.line, column->name);
    g_string_append_len(g_string_truncate(reading->cell, 0), cell.text, (gssize)cell.length);
    enum cell_kind kind = join_cell_kind(reading->cell->str);
    column->has_number |= kind == CELL_NUMBER || kind == CELL_BAD_NUMBER;
    column->has_text |= kind == CELL_TEXT;
    if ((kind == CELL_BAD_NUMBER || kind == CELL_FAILURE) && !column->bad_number)
        column->bad_number = g_strdup_printf(
            "%s: line %" PRId64
            ", column \"%s\": \"%.*s\" is not a finite number with a decimal point and no commas",
            reading->file, row->place.line, column->name, CELL_ARGS(cell));
    sqlite3_bind_text(reading->part.insert, (int)position + 1, kind == CELL_NULL ? NULL : cell.text,
                      (int)cell.length, SQLITE_STATIC);
    return true;
}

static bool add_rows(struct reading *reading, struct records *records, struct sc_error *error)
{
    guint count = reading->part.columns->len;
    for (const struct record *row; (row = next_row(records, error));) {
        if (row->count != count)
            return sc_fail(error, SC_CODE_INVALID,
                           "line %" PRId64 " has %zu values, where the header has %u",
                           row->place.line, row->count, count);
        for (size_t i = 0; i < count; i++) {
            if (!bind_cell(reading, row, i, error))
                return false;
        }
        if (!join_part_insert(&reading->part, error))
            return false;
    }
    return error->code == SC_CODE_NONE;
}

static bool is_same_for_all(GPtrArray *names, const struct join_dialect *dialect)
{
    return dialect->share_column &&
           !g_ptr_array_find_with_equal_func(names, dialect->share_column, g_str_equal, NULL);
}

char *join_table_name(const char *file)
{
    const char *ending = strrchr(file, '.');
    g_autofree char *stem = g_utf8_make_valid(file, ending ? ending - file : -1);
    return source_sql_name(stem);
}

static void mark_text(const struct join_part *part, const struct join_dialect *dialect)
{
    for (guint i = 0; dialect->text_columns && i < part->columns->len; i++) {
        struct join_column *column = part->columns->pdata[i];
        column->has_text |= g_strv_contains(dialect->text_columns, column->name);
    }
}

bool join_add_csv(struct join *join, const char *path, const struct join_dialect *dialect,
                  struct sc_error *error)
{
    g_auto(file_t) file = file_open(path, error);
    if (file < 0)
        return false;
    g_autoptr(records_t) records = records_new(file, join->wanted);
    const struct record *header = read_header(records, error);
    if (!header)
        return false;
    if (header->count > SOURCE_COLUMNS_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE, "it has more than %d columns", SOURCE_COLUMNS_MAX);
    /* One may be an index's column, or follow a last separator. */
    if (header->count - header->filled > 1)
        return sc_fail(error, SC_CODE_INVALID,
                       "line %" PRId64 " must be the header, with a name for each column",
                       header->place.line);
    g_autoptr(GPtrArray) names = name_columns(header, dialect);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *table = join_table_name(name);

    g_autoptr(GString) cell = g_string_new("");
    struct reading reading = {.file = name, .cell = cell};
    bool added = join_part_open(&reading.part, join, table, names, error) &&
                 ((join->workunit > 1 && is_same_for_all(names, dialect)) ||
                  add_rows(&reading, records, error));
    mark_text(&reading.part, dialect);
    join_part_clear(&reading.part);
    return added;
}
