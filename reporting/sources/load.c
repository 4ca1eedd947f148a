#include "reporting/sources/load.h"

#include "reporting/sources/encoding.h"
#include "reporting/sources/sorter.h"

/* REAL, so that whole numbers do not divide as integers. */
static const char *const sql_types[] = {
    [COLUMN_TEXT] = "TEXT", [COLUMN_NUMBER] = "REAL", [COLUMN_DATE] = "TEXT"};

struct loading {
    const struct source *source;
    const struct header *header;
    struct records *records;
    struct column *columns;
    sqlite3 *db;
    struct gathered *gathered;
};

static sqlite3_stmt *make_table(const struct source *source, sqlite3 *db, struct sc_error *error)
{
    g_autofree const char **names = g_new(const char *, source->column_count);
    g_autofree const char **types = g_new(const char *, source->column_count);
    for (size_t i = 0; i < source->column_count; i++) {
        names[i] = source->columns[i].sql_name;
        types[i] = sql_types[source->columns[i].type];
    }
    return tables_add(db, source->table, names, types, source->column_count, error);
}

static bool take_row(const struct loading *loading, struct sorter *sorter,
                     const struct record *record, sqlite3_stmt *insert, struct sc_error *error)
{
    size_t count = loading->source->column_count;
    for (size_t i = 0; i < count; i++)
        column_look(&loading->columns[i], record);
    enum row_kind kind = sorter_sort(sorter, record, error);
    if (kind != ROW_DATA)
        return kind == ROW_OTHER;
    for (size_t i = 0; i < count; i++) {
        if (!column_bind(&loading->columns[i], record->place.line, insert, (int)i + 1, error))
            return false;
    }
    return tables_insert(insert, error);
}

static bool take_rows(const struct loading *loading, struct sc_error *error)
{
    g_autoptr(sqlite3_stmt) insert = make_table(loading->source, loading->db, error);
    if (!insert || !header_pass(loading->header, loading->records, error))
        return false;
    g_auto(sorter_t) sorter;
    sorter_init(&sorter, loading->source, loading->header, loading->columns);
    for (size_t i = 0; i < loading->source->column_count; i++)
        loading->columns[i].newest = 0;
    for (const struct record *record; (record = records_next(loading->records, error));) {
        if (!take_row(loading, &sorter, record, insert, error))
            return false;
    }
    if (error->code != SC_CODE_NONE || !sorter_finish(&sorter, error))
        return false;
    loading->gathered->rows = sorter.rows;
    g_strlcpy(loading->gathered->warning, sorter.warning, sizeof loading->gathered->warning);
    return true;
}

/* Most files settle each column before any value depends on it, or settle it as was assumed. The
 * rest are read twice. */
static bool fill_table(const struct loading *loading, struct sc_error *error)
{
    bool comma_separated = loading->header->separator == ',' || loading->header->count == 1;
    for (bool again = true; again;) {
        if (!tables_run(loading->db, error, "BEGIN") || !take_rows(loading, error) ||
            !columns_settle(loading->columns, loading->source->column_count, comma_separated,
                            &again, error) ||
            !tables_run(loading->db, error, again ? "ROLLBACK" : "COMMIT"))
            return false;
    }
    return true;
}

static void note_newest_date(const struct loading *loading)
{
    double newest = 0;
    for (size_t i = 0; i < loading->source->column_count; i++)
        newest = MAX(newest, loading->columns[i].newest);
    loading->gathered->newest_date[0] = '\0';
    if (newest > 0)
        date_text(newest, loading->gathered->newest_date);
}

bool csv_load(const struct source *source, file_t file, const char *spare_path, sqlite3 *db,
              struct wanted wanted, struct gathered *gathered, struct sc_error *error)
{
    g_auto(file_t) converted =
        source->encoding ? encoding_convert(file, source->encoding, spare_path, wanted, error) : -1;
    if (source->encoding && converted < 0)
        return false;
    g_autoptr(records_t) records = records_new(source->encoding ? converted : file, wanted);
    g_auto(header_t) header = {0};
    if (!header_find(records, source, &header, error))
        return false;

    g_autofree struct column *columns = g_new(struct column, source->column_count);
    for (size_t i = 0; i < source->column_count; i++)
        columns[i] =
            (struct column){source, &source->columns[i], header.positions[i], .ways = EITHER_WAY};
    struct loading loading = {source, &header, records, columns, db, gathered};
    if (!fill_table(&loading, error))
        return false;
    note_newest_date(&loading);
    return true;
}
