#include "reporting/compute/queries.h"

#include <glib.h>

#include "proto/answer.h"
#include "reporting/sources/source.h"

static const char *sql_fault(const char *text)
{
    if (g_str_has_suffix(text, ".sql") && !strpbrk(text, " \n"))
        return "must be a SELECT statement; a file is named as {\"file\": \"NAME.sql\"}";
    return text[strspn(text, " \t\r\n")] ? NULL : "must be a SELECT statement";
}

static const struct query *find_query(struct queries queries, const char *name)
{
    for (size_t i = 0; i < queries.count; i++) {
        if (g_ascii_strcasecmp(queries.each[i].name, name) == 0)
            return &queries.each[i];
    }
    return NULL;
}

static void read_object(const struct sc_reader *parent, const char *path, struct sc_span object,
                        struct query *query)
{
    struct sc_reader reader;
    sc_reader_enter(&reader, parent, object, "%s", path);
    query->sql = sc_read_text(&reader, "sql", SC_OPTIONAL, sql_fault);
    query->file = sc_read_text(&reader, "file", SC_OPTIONAL, source_file_fault);
    query->keep = sc_read_boolean(&reader, "keep", true);
    query->per_workunit = sc_read_boolean(&reader, "per_workunit", false);
    if (sc_reader_finish(&reader) && !query->sql == !query->file)
        sc_reader_refuse(&reader, NULL, SC_CODE_INVALID, "must have either \"sql\" or \"file\"");
}

static bool read_query(const struct sc_reader *reader, const struct sc_json_walk *member,
                       struct queries *queries)
{
    const char *name = sc_reader_text_of(reader, "queries", member->key, table_names_fault);
    if (!name)
        return false;
    const struct query *twin = find_query(*queries, name);
    if (twin)
        return sc_reader_refuse(reader, "queries", SC_CODE_INVALID,
                                "\"%s\" and \"%s\" are the same name in SQL", twin->name, name);
    g_autofree char *path = g_strconcat("queries.", name, NULL);
    struct query *query = &queries->each[queries->count++];
    *query = (struct query){.name = name, .keep = true};
    if (sc_json_kind(member->value) == SC_JSON_OBJECT)
        read_object(reader, path, member->value, query);
    else
        query->sql = sc_reader_text_of(reader, path, member->value, sql_fault);
    return sc_reader_ok(reader);
}

struct queries queries_read(struct sc_reader *reader, enum sc_need need)
{
    struct queries queries = {0};
    struct sc_span object = sc_read_value(reader, "queries", need, SC_JSON_OBJECT);
    if (!object.text)
        return queries;
    size_t count = sc_json_count(object);
    if (count == 0 && need == SC_REQUIRED) {
        sc_reader_refuse(reader, "queries", SC_CODE_INVALID,
                         "must have a query, such as {\"total\": \"select count(*) from trades\"}");
    } else if (count > QUERIES_MAX || object.length > QUERIES_BYTES_MAX) {
        sc_reader_refuse(reader, "queries", SC_CODE_TOO_LARGE,
                         "must be at most %d queries, and %d KiB in all", QUERIES_MAX,
                         QUERIES_BYTES_MAX / 1024);
    } else if (count > 0) {
        queries.each = allocate_or_abort(reader->arena, count * sizeof *queries.each);
        for (struct sc_json_walk walk = sc_json_walk(object);
             sc_json_next(&walk) && read_query(reader, &walk, &queries);)
            continue;
    }
    return queries;
}

void queries_add_json(cJSON *object, struct queries queries)
{
    cJSON *members = cJSON_AddObjectToObject(object, "queries");
    for (size_t i = 0; i < queries.count; i++) {
        const struct query *query = &queries.each[i];
        if (query->keep) {
            sc_add_text(members, query->name, query->sql);
            continue;
        }
        cJSON *member = cJSON_AddObjectToObject(members, query->name);
        sc_add_text(member, "sql", query->sql);
        cJSON_AddFalseToObject(member, "keep");
    }
}
