#include "tests/reporting/compute/helpers.h"

#include "reporting/compute/output.h"

const char *workunit_command(const char *package, const char *members)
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

/* A column is a number if it has numbers and no text. */
static void add_table(GString *text, struct results *output, const struct result_table *table)
{
    g_autoptr(GString) rows = g_string_new("");
    g_autofree unsigned *types = g_new0(unsigned, table->column_count);
    while (results_next_row(output)) {
        for (size_t i = 0; i < table->column_count; i++) {
            struct db_value value = results_value(output, i);
            types[i] |= value.type == SQLITE_NULL ? 0 : 1U << value.type;
            g_string_append_printf(rows, "%c%s", i ? '|' : ' ', value_text(value));
        }
    }
    g_string_append_printf(text, "%s%s", text->len ? "\n" : "", table->name);
    for (size_t i = 0; i < table->column_count; i++)
        g_string_append_printf(text, "%c%s:%s", i ? ',' : '(', table->columns[i],
                               types[i] && !(types[i] & 1U << SQLITE_TEXT) ? "number" : "text");
    g_string_append_printf(text, ")%s", rows->str);
}

const char *output_text(struct artifact_store *store, const char *key)
{
    struct sc_error error = {0};
    g_autoptr(results_t) output = output_open(store, key, ALWAYS_WANTED, &error);
    assert_went(output);
    GString *text = g_string_new("");
    for (const struct result_table *table; (table = results_next_table(output));)
        add_table(text, output, table);
    assert_went(results_finish(output, &error));
    return keep(g_string_free(text, false));
}
