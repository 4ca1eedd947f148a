#include "reporting/sources/infer.h"

#include <inttypes.h>

#include "reporting/sources/header.h"
#include "reporting/sources/spelling.h"

struct evidence {
    size_t position;
    int64_t lines[COLUMN_DATE + 1]; /* the last that had a value of each type */
    bool has_codes;                 /* such as 007 */
};

static const struct record *first_row(struct records *records, char separator,
                                      struct sc_error *error)
{
    records_seek(records, FILE_START, separator);
    const struct record *record;
    while ((record = records_next(records, error)) && record->filled == 0)
        continue;
    if (!record && error->code == SC_CODE_NONE)
        sc_error_set(error, SC_CODE_INVALID, "the file is empty");
    return record;
}

static char likeliest_separator(struct records *records)
{
    char likeliest = SEPARATORS[0];
    size_t most = 0;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        struct sc_error ignored;
        const struct record *record = first_row(records, *separator, &ignored);
        if (record && record->filled > most) {
            most = record->filled;
            likeliest = *separator;
        }
    }
    return likeliest;
}

static bool name_columns(const struct record *header, struct sc_arena *arena, struct source *source,
                         struct evidence *evidence, struct sc_error *error)
{
    if (header->filled > SOURCE_COLUMNS_MAX)
        return sc_fail(error, SC_CODE_TOO_LARGE, "it has more than %d columns", SOURCE_COLUMNS_MAX);
    source->columns = allocate_or_abort(arena, header->filled * sizeof *source->columns);
    for (size_t i = 0; i < header->count; i++) {
        if (header->cells[i].length == 0)
            continue;
        evidence[source->column_count].position = i;
        g_autofree char *name =
            g_utf8_make_valid(header->cells[i].text, (gssize)header->cells[i].length);
        if (!source_add_column(source, name, COLUMN_TEXT, arena, error))
            return false;
    }
    return true;
}

static void weigh(struct evidence *evidence, struct sc_span cell, int64_t line)
{
    if (spells_none(cell))
        return;
    evidence->has_codes |= cell.length > 1 && cell.text[0] == '0' && g_ascii_isdigit(cell.text[1]);
    enum column_type type = COLUMN_TEXT;
    if (read_number(cell, DECIMAL_UNSTATED).ways != NO_WAY)
        type = COLUMN_NUMBER;
    else if (read_date(cell, DATE_ORDER_UNSTATED).ways != NO_WAY)
        type = COLUMN_DATE;
    evidence->lines[type] = line;
}

static bool choose_type(struct source_column *column, const struct evidence *evidence,
                        struct sc_error *error)
{
    int64_t number = evidence->lines[COLUMN_NUMBER];
    int64_t other = MAX(evidence->lines[COLUMN_TEXT], evidence->lines[COLUMN_DATE]);
    if (number && !evidence->has_codes) {
        column->type = COLUMN_NUMBER;
        return !other || sc_fail(error, SC_CODE_INVALID,
                                 "column \"%.80s\" has a number on line %" PRId64
                                 " and none on line %" PRId64,
                                 column->name, number, other);
    }
    if (evidence->lines[COLUMN_DATE] && !number && !evidence->lines[COLUMN_TEXT])
        column->type = COLUMN_DATE;
    return true;
}

bool csv_infer(file_t file, struct sc_arena *arena, struct source *source, struct sc_error *error)
{
    g_autoptr(records_t) records = records_new(file, ALWAYS_WANTED);
    const struct record *record = first_row(records, likeliest_separator(records), error);
    if (!record)
        return false;
    g_autofree struct evidence *evidence = g_new0(struct evidence, record->filled);
    if (!name_columns(record, arena, source, evidence, error))
        return false;
    while ((record = records_next(records, error))) {
        for (size_t i = 0; i < source->column_count && evidence[i].position < record->count; i++)
            weigh(&evidence[i], record->cells[evidence[i].position], record->place.line);
    }
    for (size_t i = 0; i < source->column_count && error->code == SC_CODE_NONE; i++)
        choose_type(&source->columns[i], &evidence[i], error);
    return error->code == SC_CODE_NONE;
}
