#include "reporting/slice.h"

#include <inttypes.h>

#include "proto/buffer.h"
#include "reporting/results.h"

/* Either makes a turn of some milliseconds. */
enum { SLICE_ROWS_MAX = 8192, SLICE_BYTES_MAX = 1024 * 1024 };

struct table {
    char *name, *columns;
    size_t column_count;
    int64_t row_count;
};

struct row {
    unsigned table;
    int64_t position;
    size_t begins, ends; /* in the slice's cells */
};

struct slice {
    struct instance instance;
    GArray *tables; /* all that have been begun */
    bool within_table;
    GArray *rows;
    struct sc_buffer cells;
};

static void clear_table(void *item)
{
    struct table *table = item;
    g_free(table->name);
    g_free(table->columns);
}

struct slice *slice_new(const struct instance *instance)
{
    struct slice *slice = g_new0(struct slice, 1);
    slice->instance = *instance;
    slice->tables = g_array_new(false, false, sizeof(struct table));
    g_array_set_clear_func(slice->tables, clear_table);
    slice->rows = g_array_new(false, false, sizeof(struct row));
    return slice;
}

void slice_free(struct slice *slice)
{
    g_array_unref(slice->tables);
    g_array_unref(slice->rows);
    sc_buffer_release(&slice->cells);
    g_free(slice);
}

/* ---- Reading ---- */

/* With as few digits as read back exactly, so that 0.1 is not 0.10000000000000001. */
static void add_real(struct sc_buffer *cells, double real)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "0";
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && g_ascii_strtod(digits, NULL) != real; i++)
        g_ascii_formatd(digits, sizeof digits, formats[i], real);
    sc_buffer_add_text(cells, digits);
}

static void add_cell(struct sc_buffer *cells, struct db_value value)
{
    if (value.type == SQLITE_INTEGER)
        sc_buffer_printf(cells, "%" PRId64, value.integer);
    else if (value.type == SQLITE_FLOAT)
        add_real(cells, value.real);
    else
        sc_buffer_add_string(cells, value.bytes.text);
}

static void add_row(struct slice *slice, const struct output *output)
{
    unsigned last = slice->tables->len - 1;
    struct table *table = &g_array_index(slice->tables, struct table, last);
    struct row row = {last, table->row_count++, slice->cells.length, 0};
    for (size_t column = 0; column < table->column_count; column++) {
        sc_buffer_add_text(&slice->cells, column == 0 ? "[" : ",");
        add_cell(&slice->cells, output_value(output, column));
    }
    sc_buffer_add_text(&slice->cells, "]");
    if (slice->cells.failed)
        g_error("out of memory");
    row.ends = slice->cells.length;
    g_array_append_val(slice->rows, row);
}

static bool begin_table(struct slice *slice, struct output *output)
{
    const struct output_table *next = output_next_table(output);
    if (!next)
        return false;
    cJSON *columns = cJSON_CreateArray();
    for (size_t i = 0; i < next->column_count; i++)
        cJSON_AddItemToArray(columns, cJSON_CreateString(next->columns[i].name));
    struct table table = {g_strdup(next->name), json_finish(columns), next->column_count, 0};
    g_array_append_val(slice->tables, table);
    return true;
}

bool slice_fill(struct slice *slice, struct output *output)
{
    while (slice->rows->len < SLICE_ROWS_MAX && slice->cells.length < SLICE_BYTES_MAX) {
        if (!slice->within_table && !begin_table(slice, output))
            return false;
        slice->within_table = output_next_row(output);
        if (slice->within_table)
            add_row(slice, output);
    }
    return true;
}

/* ---- Writing ---- */

/* A load that begins again after a crash writes over its own rows. */
static void write_rows(struct slice *slice, struct db *db)
{
    for (unsigned i = 0; i < slice->rows->len; i++) {
        const struct row *row = &g_array_index(slice->rows, struct row, i);
        struct sc_span cells = {slice->cells.text + row->begins, row->ends - row->begins};
        db_run(db, "REPLACE INTO result_rows VALUES (?, ?, ?, ?)", DB_INT(slice->instance.serial),
               DB_INT(row->table), DB_INT(row->position), DB_SPAN(cells));
    }
    g_array_set_size(slice->rows, 0);
    sc_buffer_clear(&slice->cells);
}

bool slice_write(struct slice *slice, struct db *db)
{
    struct instance now;
    if (!instance_find(db, slice->instance.id, &now) || !sc_report_is_open(now.state) ||
        results_recorded(db, &now))
        return false;
    db_run(db, "INSERT OR IGNORE INTO partial_loads VALUES (?)", DB_INT(now.serial));
    write_rows(slice, db);
    return true;
}

void slice_write_last(struct slice *slice, struct db *db)
{
    struct db_value instance = DB_INT(slice->instance.serial);
    write_rows(slice, db);
    for (unsigned i = 0; i < slice->tables->len; i++) {
        const struct table *table = &g_array_index(slice->tables, struct table, i);
        db_run(db, "INSERT INTO result_tables VALUES (?, ?, ?, ?, ?)", instance, DB_INT(i),
               DB_TEXT(table->name), DB_TEXT(table->columns), DB_INT(table->row_count));
    }
    db_run(db, "DELETE FROM partial_loads WHERE instance = ?", instance);
}
