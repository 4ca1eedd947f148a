/* A CSV file, from its bytes to a table. Input: a source's declaration on one line, then the file.
 */
#include <sys/mman.h>

#include "reporting/sources/load.h"
#include "tests/fuzz/fuzz.h"

/* Gives the table's rows as text, or NULL for a refusal. */
static GString *load(const struct source *source, struct sc_span bytes)
{
    struct sc_error error;
    struct gathered gathered = {0};
    g_auto(file_t) file = memfd_create("rows", 0);
    g_autoptr(sqlite3) db = tables_create(":memory:", &error);
    insist(db && file_write(file, bytes, &error));
    if (!csv_read(source, file, db, ALWAYS_WANTED, &gathered, &error)) {
        insist_explains(&error);
        insist(error.code != SC_CODE_UNAVAILABLE);
        return NULL;
    }
    insist(gathered.left_out <= source->tolerate && g_utf8_validate(gathered.warning, -1, NULL));

    g_autoptr(sqlite3_stmt) rows = tables_prepare(db, &error, "SELECT * FROM trades");
    insist(rows);
    GString *table = g_string_new("");
    int64_t count = 0;
    for (; sqlite3_step(rows) == SQLITE_ROW; count++) {
        for (int i = 0; i < sqlite3_column_count(rows); i++) {
            const struct source_column *column = source_column_at(source, (size_t)i);
            bool is_stored_as_text = sqlite3_column_type(rows, i) == SQLITE_TEXT;
            const char *text = (const char *)sqlite3_column_text(rows, i);
            g_string_append_printf(table, "%s|", text ? text : "NULL");
            if (!text || !column)
                continue;
            insist(g_utf8_validate(text, -1, NULL));
            insist(is_stored_as_text == (column->type != COLUMN_NUMBER));
            insist(column->type != COLUMN_DATE || sc_date_valid(text));
        }
    }
    insist(count == gathered.rows);
    return table;
}

void fuzz(struct sc_span input)
{
    SC_ARENA(arena);
    struct sc_error error;
    struct sc_reader reader;
    struct sc_span members = take_until(&input, "\n");
    const char *declaration =
        sc_arena_printf(&arena, "{\"trades\":{\"file\":\"a.csv\",%.*s}}", SC_SPAN_ARGS(members));
    sc_reader_open(&reader, sc_span_of(declaration), &arena, &error);
    const struct source *source = source_read(&reader, "trades", SC_REQUIRED);
    if (!sc_reader_finish(&reader) || source->format != SOURCE_CSV || source->where)
        return;
    g_autoptr(GString) table = load(source, input);
    if (!table || memchr(input.text, '\r', input.length) || memchr(input.text, 0, input.length))
        return;

    /* As Windows would have saved it. */
    g_autoptr(GString) saved = g_string_new_len(input.text, (gssize)input.length);
    g_string_replace(saved, "\n", "\r\n", 0);
    g_autoptr(GString) again = load(source, (struct sc_span){saved->str, saved->len});
    insist(again && g_string_equal(table, again));
}
