#include "reporting/sql/values.h"

#include <math.h>

enum { NUMBER_BYTES = 8 };

void result_names_distinguish(GPtrArray *names)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *base = g_strdup(names->pdata[i]);
        for (int suffix = 2; !g_hash_table_add(taken, g_utf8_casefold(names->pdata[i], -1));
             suffix++) {
            g_free(names->pdata[i]);
            names->pdata[i] = g_strdup_printf("%s_%d", base, suffix);
        }
    }
}

GPtrArray *result_column_names(sqlite3_stmt *select)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        const char *given = sqlite3_column_name(select, i);
        g_ptr_array_add(names, g_utf8_make_valid(given ? given : "", -1));
    }
    result_names_distinguish(names);
    return names;
}

/* What no CSV file or JSON answer could hold. */
static const char *value_fault(sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_BLOB:
        return "a blob; hex() makes text of one";
    case SQLITE_FLOAT:
        return isfinite(sqlite3_value_double(value)) ? NULL : "an infinite number";
    case SQLITE_TEXT: {
        const char *text = (const char *)sqlite3_value_text(value);
        return text && g_utf8_validate_len(text, (gsize)sqlite3_value_bytes(value), NULL)
                   ? NULL
                   : "text that is not UTF-8, or has a NUL";
    }
    default:
        return NULL;
    }
}

bool result_row_bind(sqlite3_stmt *select, sqlite3_stmt *insert, int64_t *bytes,
                     struct sc_error *error)
{
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        sqlite3_value *value = sqlite3_column_value(select, i);
        const char *fault = value_fault(value);
        if (fault)
            return sc_fail(error, SC_CODE_INVALID, "column \"%.80s\" holds %s",
                           sqlite3_column_name(select, i), fault);
        bool is_text = sqlite3_value_type(value) == SQLITE_TEXT;
        if (bytes)
            *bytes += NUMBER_BYTES + (is_text ? sqlite3_value_bytes(value) : 0);
        if (sqlite3_bind_value(insert, i + 1, value) != SQLITE_OK)
            return tables_fail(sqlite3_db_handle(insert), error);
    }
    return true;
}

struct real_text real_text(double real)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    struct real_text digits = {"0"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && g_ascii_strtod(digits.text, NULL) != real; i++)
        g_ascii_formatd(digits.text, sizeof digits.text, formats[i], real);
    return digits;
}
