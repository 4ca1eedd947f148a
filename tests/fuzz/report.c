/* A report's definition. Input: one text. */
#include "proto/cron.h"
#include "reporting/artifacts/file.h"
#include "reporting/definition.h"
#include "tests/fuzz/fuzz.h"

static void check_source(const struct source *source)
{
    insist(!sc_name_fault(source->table) && source->column_count <= SOURCE_COLUMNS_MAX);
    if (source->file) {
        g_autofree char *path = source_file_name(source->file, "2026-03-31");
        insist(path_stays_below(path) && is_plain_text(path));
    }
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    const struct source_column *column;
    for (size_t i = 0; (column = source_column_at(source, i)); i++)
        insist(*column->sql_name && g_hash_table_add(names, (char *)column->sql_name));
}

void fuzz(struct sc_span input)
{
    g_autofree char *text = text_of(input);
    SC_ARENA(arena);
    struct sc_error error;
    struct report_definition definition;
    if (!report_definition_parse(text, &arena, &definition, &error)) {
        insist_explains(&error);
        return;
    }
    insist(!sc_name_fault(definition.name));
    insist(definition.trades || definition.prepared_input);
    insist(!definition.prepared_input || path_stays_below(definition.prepared_input));
    for (size_t i = 0; i < definition.source_count; i++)
        check_source(definition.sources[i]);
    insist(sc_date_valid(report_date(&definition, 20000 * SC_DAY).text));

    struct sc_span json = sc_span_of(g_strstrip(text));
    insist(report_definitions_equal(json, json));
}
