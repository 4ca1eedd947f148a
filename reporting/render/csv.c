/* One table as CSV that is exact, and safe to open in a spreadsheet. */
#include "reporting/render/writers.h"

struct records {
    struct sink *sink;
    size_t column_count;
};

/* A sign with only digits after it, or with nothing, computes nothing. */
static bool could_be_formula(const char *text)
{
    if (*text == '\t' || *text == '\r')
        return true;
    text += strspn(text, " \t\r\n");
    if (*text == '-' || *text == '+')
        return text[1 + strspn(text + 1, G_CSET_DIGITS ".,")] != '\0';
    return *text == '=' || *text == '@';
}

static void append_text(GString *out, const char *text)
{
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    g_string_append(out, quote);
    if (could_be_formula(text))
        g_string_append_c(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append(out, quote);
}

static bool write_record(void *context, const struct cell *cells, struct sc_error *error)
{
    const struct records *records = context;
    GString *out = records->sink->text;
    size_t start = out->len;
    for (size_t i = 0; i < records->column_count; i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        if (cells[i].kind == SC_JSON_NUMBER)
            g_string_append(out, digits_exact(cells[i].text).text);
        else
            append_text(out, cells[i].text);
    }
    /* Readers skip an empty line, and would lose the row. */
    g_string_append(out, out->len == start ? "\"\"\n" : "\n");
    return sink_pass(records->sink, error);
}

bool write_csv(const struct document *document, const struct doc_table *table, struct sink *sink,
               struct sc_error *error)
{
    struct records records = {sink, table->column_count};
    g_autofree struct cell *header = g_new(struct cell, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        header[i] = (struct cell){SC_JSON_STRING, table->columns[i].name};
    return write_record(&records, header, error) &&
           document_read_cells(document, table, table->row_count, write_record, &records, error);
}
