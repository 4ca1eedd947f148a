#include "reporting/compute/command.h"

#include "proto/answer.h"
#include "proto/times.h"
#include "reporting/artifacts/store.h"

static const char *date_fault(const char *text)
{
    return sc_date_valid(text) ? NULL : "must be a date such as 2026-03-31";
}

const struct source *const *compute_tables_read(const struct sc_reader *reader, const char *member,
                                                struct sc_span object, size_t *count)
{
    *count = 0;
    if (!object.text)
        return NULL;
    const struct source **tables =
        allocate_or_abort(reader->arena, (sc_json_count(object) + 1) * sizeof *tables);
    for (struct sc_json_walk walk = sc_json_walk(object);
         sc_reader_ok(reader) && sc_json_next(&walk);) {
        const char *name = sc_reader_text_of(reader, member, walk.key, table_names_fault);
        if (name)
            tables[(*count)++] = source_of(reader, name, walk.value);
    }
    return tables;
}

static void read_earlier(struct sc_reader *reader, struct compute_command *command)
{
    struct sc_span object = sc_read_value(reader, "earlier", SC_OPTIONAL, SC_JSON_OBJECT);
    if (!object.text)
        return;
    struct sc_reader earlier;
    sc_reader_enter(&earlier, reader, object, "earlier");
    command->earlier_output = sc_read_text(&earlier, "output", SC_REQUIRED, artifact_key_fault);
    command->earlier_build = sc_read_text(&earlier, "build", SC_REQUIRED, NULL);
    sc_reader_finish(&earlier);
}

static void read_sql_members(struct sc_reader *reader, struct compute_command *command)
{
    command->queries = queries_read(reader, SC_REQUIRED);
    for (size_t i = 0; i < command->queries.count; i++) {
        if (!command->queries.each[i].sql)
            sc_reader_refuse(reader, "queries", SC_CODE_INVALID, "must be SQL, not files");
    }
    struct sc_span tables = sc_read_value(reader, "tables", SC_OPTIONAL, SC_JSON_OBJECT);
    command->tables = compute_tables_read(reader, "tables", tables, &command->table_count);
    read_earlier(reader, command);
}

bool compute_command_read(struct sc_span text, struct sc_arena *arena,
                          struct compute_command *command, struct sc_error *error)
{
    *command = (struct compute_command){0};
    struct sc_reader reader;
    sc_reader_open(&reader, text, arena, error);
    command->package = sc_read_text(&reader, "package", SC_REQUIRED, artifact_key_fault);
    command->app = sc_read_text(&reader, "app", SC_REQUIRED, sc_name_fault);
    command->bindings.as_of = sc_read_text(&reader, "as_of", SC_REQUIRED, date_fault);
    struct sc_span parameters = sc_read_value(&reader, "parameters", SC_OPTIONAL, SC_JSON_OBJECT);
    command->bindings.parameters = parameters.text ? sc_arena_copy(arena, parameters) : "{}";
    if (app_is_sql(command->app))
        read_sql_members(&reader, command);
    return sc_reader_finish(&reader);
}

cJSON *compute_command_json(const struct compute_command *command)
{
    cJSON *object = cJSON_CreateObject();
    sc_add_text(object, "package", command->package);
    sc_add_text(object, "app", command->app);
    sc_add_text(object, "as_of", command->bindings.as_of);
    sc_add_json(object, "parameters", sc_span_of(command->bindings.parameters));
    if (!app_is_sql(command->app))
        return object;
    queries_add_json(object, command->queries);
    cJSON *tables = cJSON_AddObjectToObject(object, "tables");
    for (size_t i = 0; i < command->table_count; i++)
        sc_add_json(tables, command->tables[i]->table, command->tables[i]->json);
    return object;
}
