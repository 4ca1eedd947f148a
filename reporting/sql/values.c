#include "reporting/sql/values.h"

#include <float.h>
#include <math.h>
#include <stdint.h>

#include "reporting/sql/arithmetic.h"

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
    for (int i = 0; i < sqlite3_column_count(select); i++)
        g_ptr_array_add(names, arithmetic_column_name(select, i));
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

bool result_refuse_value(sqlite3_stmt *select, int column, const char *what, struct sc_error *error)
{
    g_autofree char *name = arithmetic_column_name(select, column);
    return sc_fail(error, SC_CODE_INVALID, "column \"%.80s\" holds %s", name, what);
}

bool result_row_bind(sqlite3_stmt *select, sqlite3_stmt *insert, int64_t *bytes,
                     struct sc_error *error)
{
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        sqlite3_value *value = sqlite3_column_value(select, i);
        const char *fault = value_fault(value);
        if (fault)
            return result_refuse_value(select, i, fault, error);
        bool is_text = sqlite3_value_type(value) == SQLITE_TEXT;
        if (bytes)
            *bytes += NUMBER_BYTES + (is_text ? sqlite3_value_bytes(value) : 0);
        if (sqlite3_bind_value(insert, i + 1, value) != SQLITE_OK)
            return tables_fail(sqlite3_db_handle(insert), error);
    }
    return true;
}

/* What "%.15g" would give, if that reads back, in a tenth of its time. The digits and the power of
 * ten are both exact doubles, so their quotient is what a reader gets. */
static bool spell_in_few_digits(double real, char *text)
{
    double size = fabs(real), power = 1;
    int decimals = 0;
    for (; size * power < 1e14; decimals++)
        power *= 10;
    uint64_t digits = (uint64_t)(size * power + 0.5);
    if ((double)digits / power != size)
        return false;
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char backwards[2 * DBL_DIG];
    int count = 0;
    for (; digits > 0 || count <= decimals; digits /= 10)
        backwards[count++] = (char)('0' + digits % 10);
    if (real < 0)
        *text++ = '-';
    while (count-- > 0) {
        *text++ = backwards[count];
        if (count == decimals && count > 0)
            *text++ = '.';
    }
    *text = '\0';
    return true;
}

struct real_text real_text(double real)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    struct real_text digits = {"0"};
    bool needs_no_exponent = fabs(real) >= 1e-4 && fabs(real) < 1e14;
    if (needs_no_exponent && spell_in_few_digits(real, digits.text))
        return digits;
    for (size_t i = needs_no_exponent;
         i < G_N_ELEMENTS(formats) && g_ascii_strtod(digits.text, NULL) != real; i++)
        g_ascii_formatd(digits.text, sizeof digits.text, formats[i], real);
    return digits;
}
