#include "reporting/sources/query.h"

#include <math.h>

#include "reporting/sources/figures.h"
#include "reporting/sources/filling.h"
#include "reporting/sql/sandbox.h"

struct rows {
    struct sandbox *sandbox;
    sqlite3_stmt *select;
    struct sc_span *cells;
    double *numbers;
    size_t count;
};

static void take_cell(struct rows *rows, int column)
{
    int type = sqlite3_column_type(rows->select, column);
    bool is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
    rows->numbers[column] = is_number ? sqlite3_column_double(rows->select, column) : NAN;
    const char *text = (const char *)sqlite3_column_text(rows->select, column);
    struct sc_span cell = {text ? text : "", (size_t)sqlite3_column_bytes(rows->select, column)};
    /* As text or a date, the real 1001.0 is 1001. */
    if (type == SQLITE_FLOAT && g_str_has_suffix(cell.text, ".0"))
        cell.length -= strlen(".0");
    rows->cells[column] = cell_trim(cell);
}

static bool take_rows(struct filling *filling, void *context, struct sc_error *error)
{
    struct rows *rows = context;
    struct record record = {.cells = rows->cells, .numbers = rows->numbers, .count = rows->count};
    sqlite3_reset(rows->select);
    while (sandbox_next(rows->sandbox, rows->select, error)) {
        record.place.line++;
        for (size_t i = 0; i < rows->count; i++)
            take_cell(rows, (int)i);
        filling_look(filling, &record);
        if (!filling_add(filling, &record, error))
            return false;
    }
    return error->code == SC_CODE_NONE || sc_fail_within(error, "query");
}

bool query_read(const struct source *source, sqlite3 *from, const char *sql, sqlite3 *db,
                const struct gathering *gathering, struct gathered *gathered,
                struct sc_error *error)
{
    g_autoptr(sandbox_t) sandbox = gathering_sandbox(gathering, from, error);
    g_autoptr(sqlite3_stmt) select = sandbox ? sandbox_prepare(sandbox, sql, error) : NULL;
    if (!select)
        return sc_fail_within(error, "query");
    size_t count = (size_t)sqlite3_column_count(select);
    g_autofree struct sc_span *cells = g_new(struct sc_span, count);
    g_autofree double *numbers = g_new(double, count);
    g_auto(GStrv) names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        names[i] = arithmetic_column_name(select, (int)i);
        cells[i] = sc_span_of(names[i]);
    }
    g_auto(header_t) header = {0};
    if (!header_of_names(&(struct record){.cells = cells, .count = count}, source, &header,
                         error) ||
        (source->query && !figures_check(source, &header, from, sandbox, error)))
        return source->query && sc_fail_within(error, "query");
    struct filling filling = {source, &header, .db = db, .gathered = gathered};
    return filling_run(&filling, take_rows, &(struct rows){sandbox, select, cells, numbers, count},
                       error);
}
