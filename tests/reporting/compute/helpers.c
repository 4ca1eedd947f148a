#include "tests/reporting/compute/helpers.h"

#include "reporting/compute/output.h"

const char *command_for(const char *package, const char *members)
{
    return json("{'package':'%s','app':'sql','as_of':'2026-03-31',%s}", package, members);
}

static const char *value_text(struct db_value value)
{
    switch (value.type) {
    case SQLITE_INTEGER:
        return textf("%" G_GINT64_FORMAT, value.integer);
    case SQLITE_FLOAT:
        return textf("%.17g", value.real);
    case SQLITE_TEXT:
        return textf("%.*s", SC_SPAN_ARGS(value.bytes));
    default:
        return "NULL";
    }
}

const char *output_text(struct artifact_store *store, const char *key)
{
    struct sc_error error = {0};
    g_autoptr(output_t) output = output_open(store, key, ALWAYS_WANTED, &error);
    assert_went(output);
    GString *text = g_string_new("");
    for (const struct output_table *table; (table = output_next_table(output));) {
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "", table->name);
        for (size_t i = 0; i < table->column_count; i++)
            g_string_append_printf(text, "%c%s:%s", i ? ',' : '(', table->columns[i].name,
                                   sc_word(&column_types, (int)table->columns[i].type));
        g_string_append_c(text, ')');
        int64_t rows = 0;
        for (; output_next_row(output); rows++) {
            for (size_t i = 0; i < table->column_count; i++)
                g_string_append_printf(text, "%c%s", i ? '|' : ' ',
                                       value_text(output_value(output, i)));
        }
        ck_assert_int_eq(rows, table->row_count);
    }
    assert_went(output_finish(output, &error));
    return keep(g_string_free(text, false));
}
