#include "reporting/sql/cells.h"

#include <inttypes.h>
#include <math.h>

#include "reporting/sql/values.h"

enum { JSON_ROW_BYTES_MAX = 64 << 20 }; /* no broker takes a larger message */

struct db_value cell_of(sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER)
        return DB_INT(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return DB_REAL(sqlite3_column_double(statement, column));
    if (type == SQLITE_TEXT)
        return DB_TEXT((const char *)sqlite3_column_text(statement, column));
    return (struct db_value){.type = type};
}

void cell_bind(sqlite3_stmt *statement, int position, struct db_value cell)
{
    if (cell.type == SQLITE_INTEGER)
        sqlite3_bind_int64(statement, position, cell.integer);
    else if (cell.type == SQLITE_FLOAT)
        sqlite3_bind_double(statement, position, cell.real);
    else
        sqlite3_bind_text(statement, position, cell.bytes.text, (int)cell.bytes.length,
                          SQLITE_STATIC);
}

bool cell_is_number(struct db_value cell)
{
    return cell.type == SQLITE_INTEGER || cell.type == SQLITE_FLOAT;
}

long double cell_number(struct db_value cell)
{
    return cell.type == SQLITE_INTEGER ? (long double)cell.integer : (long double)cell.real;
}

static int rank(struct db_value cell)
{
    return cell.type == SQLITE_TEXT ? 2 : cell_is_number(cell);
}

int cell_compare(struct db_value a, struct db_value b)
{
    if (rank(a) != rank(b))
        return rank(a) - rank(b);
    if (a.type == SQLITE_TEXT)
        return strcmp(a.bytes.text, b.bytes.text);
    return (cell_number(a) > cell_number(b)) - (cell_number(a) < cell_number(b));
}

void cell_add_json(struct sc_buffer *json, struct db_value cell)
{
    if (cell.type == SQLITE_INTEGER)
        sc_buffer_printf(json, "%" PRId64, cell.integer);
    else if (cell.type == SQLITE_FLOAT)
        sc_buffer_add_text(json, real_text(cell.real).text);
    else
        sc_buffer_add_string(json, cell.bytes.text);
    if (json->failed)
        g_error("out of memory");
}

bool row_add_json(struct sc_buffer *json, sqlite3_stmt *select, struct sc_error *error)
{
    size_t before = json->length;
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        struct db_value cell = cell_of(select, i);
        if (cell.type == SQLITE_BLOB || !isfinite(cell.real))
            return result_refuse_value(
                select, i, cell.type == SQLITE_BLOB ? "a blob" : "an infinite number", error);
        sc_buffer_add_text(json, i == 0 ? "[" : ",");
        cell_add_json(json, cell);
        if (json->length - before > JSON_ROW_BYTES_MAX)
            return sc_fail(error, SC_CODE_TOO_LARGE, "a row is past the limit of %d MiB",
                           JSON_ROW_BYTES_MAX >> 20);
    }
    sc_buffer_add_text(json, "]");
    return true;
}
