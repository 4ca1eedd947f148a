#include "reporting/compute/command.h"

#include "proto/answer.h"
#include "proto/times.h"
#include "reporting/artifacts/store.h"

static const char *const app_words[] = {"sql"};
static const struct sc_vocabulary apps = SC_VOCABULARY(app_words);

static const char *table_name_fault(const char *text)
{
    if (g_ascii_strncasecmp(text, "sqlite_", strlen("sqlite_")) == 0)
        return "must not have a name that begins with sqlite_";
    return sc_name_fault(text) ? "must have names of 1 to 64 of A-Z a-z 0-9 _ -" : NULL;
}

static const char *sql_fault(const char *text)
{
    return text[strspn(text, " \t\r\n")] ? NULL : "must be a SELECT statement";
}

static const char *date_fault(const char *text)
{
    return sc_date_valid(text) ? NULL : "must be a date such as 2026-03-31";
}

static bool read_query(const struct sc_reader *reader, const struct sc_json_walk *member,
                       struct computation *computation)
{
    const char *name = sc_reader_text_of(reader, "queries", member->key, table_name_fault);
    if (!name)
        return false;
    for (size_t i = 0; i < computation->query_count; i++) {
        if (g_ascii_strcasecmp(computation->queries[i].name, name) == 0)
            return sc_reader_refuse(reader, "queries", SC_CODE_INVALID,
                                    "\"%s\" and \"%s\" are the same name in SQL",
                                    computation->queries[i].name, name);
    }
    g_autofree char *path = g_strconcat("queries.", name, NULL);
    const char *sql = sc_reader_text_of(reader, path, member->value, sql_fault);
    if (sql)
        computation->queries[computation->query_count++] = (struct query){name, sql};
    return sql != NULL;
}

struct computation computation_read(struct sc_reader *reader)
{
    struct computation computation = {
        .app = sc_word(&apps, sc_read_word(reader, "app", SC_REQUIRED, &apps, 0))};
    struct sc_span queries = sc_read_value(reader, "queries", SC_REQUIRED, SC_JSON_OBJECT);
    if (!queries.text)
        return computation;
    size_t count = sc_json_count(queries);
    if (count == 0) {
        sc_reader_refuse(reader, "queries", SC_CODE_INVALID,
                         "must have a query, such as {\"total\": \"select count(*) from trades\"}");
    } else if (count > QUERIES_MAX || queries.length > QUERIES_BYTES_MAX) {
        sc_reader_refuse(reader, "queries", SC_CODE_TOO_LARGE,
                         "must be at most %d queries, and %d KiB in all", QUERIES_MAX,
                         QUERIES_BYTES_MAX / 1024);
    } else {
        computation.queries = source_allocate(reader->arena, count * sizeof(struct query));
        for (struct sc_json_walk walk = sc_json_walk(queries);
             sc_json_next(&walk) && read_query(reader, &walk, &computation);)
            continue;
    }
    return computation;
}

const struct source *const *compute_tables_read(const struct sc_reader *reader, const char *member,
                                                struct sc_span object, size_t *count)
{
    *count = 0;
    if (!object.text)
        return NULL;
    const struct source **tables =
        source_allocate(reader->arena, (sc_json_count(object) + 1) * sizeof *tables);
    for (struct sc_json_walk walk = sc_json_walk(object);
         sc_reader_ok(reader) && sc_json_next(&walk);) {
        const char *name = sc_reader_text_of(reader, member, walk.key, table_name_fault);
        if (name)
            tables[(*count)++] = source_of(reader, name, walk.value);
    }
    return tables;
}

bool compute_command_read(struct sc_span text, struct sc_arena *arena,
                          struct compute_command *command, struct sc_error *error)
{
    struct sc_reader reader;
    sc_reader_open(&reader, text, arena, error);
    command->package = sc_read_text(&reader, "package", SC_REQUIRED, artifact_key_fault);
    command->as_of = sc_read_text(&reader, "as_of", SC_REQUIRED, date_fault);
    command->computation = computation_read(&reader);
    struct sc_span tables = sc_read_value(&reader, "tables", SC_OPTIONAL, SC_JSON_OBJECT);
    command->tables = compute_tables_read(&reader, "tables", tables, &command->table_count);
    return sc_reader_finish(&reader);
}

cJSON *compute_command_json(const struct compute_command *command)
{
    const struct computation *computation = &command->computation;
    cJSON *object = cJSON_CreateObject();
    sc_add_text(object, "package", command->package);
    sc_add_text(object, "app", computation->app);
    sc_add_text(object, "as_of", command->as_of);
    cJSON *queries = cJSON_AddObjectToObject(object, "queries");
    for (size_t i = 0; i < computation->query_count; i++)
        sc_add_text(queries, computation->queries[i].name, computation->queries[i].sql);
    cJSON *tables = cJSON_AddObjectToObject(object, "tables");
    for (size_t i = 0; i < command->table_count; i++) {
        if (command->tables[i])
            sc_add_json(tables, command->tables[i]->table, command->tables[i]->json);
    }
    return object;
}
