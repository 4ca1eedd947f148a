#include "reporting/sql/aggregates.h"

bool aggregate_install(sqlite3 *db, const char *name, int arguments,
                       const struct aggregate *aggregate, const void *variant,
                       struct sc_error *error)
{
    return sqlite3_create_window_function(db, name, arguments,
                                          SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
                                          (void *)variant, aggregate->add, aggregate->finish,
                                          aggregate->give, aggregate->remove, NULL) == SQLITE_OK ||
           tables_fail(db, error);
}

bool aggregate_takes(sqlite3_context *context, sqlite3_value *value, const char *verb)
{
    int type = sqlite3_value_numeric_type(value);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
        const char *text = (const char *)sqlite3_value_text(value);
        g_autofree char *message = g_strdup_printf(
            "cannot %s the text \"%.60s\"; declare its column as a number", verb, text ? text : "");
        sqlite3_result_error(context, message, -1);
    }
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

void *aggregate_grow(sqlite3_context *context, void *array, size_t count, size_t item_bytes)
{
    if ((count + 1) * item_bytes <= sqlite3_msize(array))
        return array;
    void *grown = sqlite3_realloc64(array, (count + count / 2 + 8) * item_bytes);
    if (!grown)
        sqlite3_result_error_nomem(context);
    return grown;
}
