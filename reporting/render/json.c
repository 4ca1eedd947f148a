/* The instance and its tables as one JSON object, with every cell as it is stored. */
#include "reporting/render/writers.h"

struct rows {
    struct sink *sink;
    const char *separator;
};

static void append_json(struct sink *sink, const char *before, struct sc_span json)
{
    g_string_append(sink->text, before);
    g_string_append_len(sink->text, json.text, (gssize)json.length);
}

static bool write_row(void *context, struct sc_span row, struct sc_error *error)
{
    struct rows *rows = context;
    append_json(rows->sink, rows->separator, row);
    rows->separator = ",";
    return sink_pass(rows->sink, error);
}

bool write_json(const struct document *document, struct sink *sink, struct sc_error *error)
{
    append_json(sink, "{\"success\":true,\"instance\":", document->parts.instance);
    g_string_append(sink->text, ",\"tables\":{");
    for (size_t i = 0; i < document->table_count; i++) {
        const struct doc_table *table = &document->tables[i];
        append_json(sink, i > 0 ? "," : "", sc_json_member(table->summary, "name"));
        append_json(sink, ":{\"columns\":", sc_json_member(table->summary, "columns"));
        g_string_append(sink->text, ",\"rows\":[");
        struct rows rows = {sink, ""};
        if (!document_read_rows(document, table, table->row_count, write_row, &rows, error))
            return false;
        g_string_append(sink->text, "]}");
    }
    g_string_append(sink->text, "}}\n");
    return true;
}
