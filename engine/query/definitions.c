#include "engine/query/query.h"

#include "engine/runtime/page.h"

static cJSON *describe(cJSON *object, const struct definition *definition, struct db *db)
{
    sc_add_text(object, "type", definition->type);
    sc_add_integer(object, "version", definition->version);
    sc_add_integer(object, "steps", definition->steps->len);
    sc_add_text(object, "owner", definition->owner);
    sc_add_instant(
        object, "created_at",
        db_scalar(db, "SELECT created_at FROM definitions WHERE id = ?", DB_INT(definition->id)));
    return object;
}

bool get_definition(void *context, struct request *request)
{
    const struct engine *engine = context;
    const char *type = sc_read_text(&request->reader, "type", SC_REQUIRED, sc_name_fault);
    int64_t version = sc_read_integer(&request->reader, "version", 1, INT32_MAX, 0);
    if (!sc_reader_finish(&request->reader))
        return false;
    const struct definition *definition =
        catalog_find(engine->query_catalog, request->db, type, version, &request->error);
    if (!definition)
        return false;
    describe(request->answer, definition, request->db);
    size_t room = request_room(request);
    add_payload_within(request->answer, "definition", definition->text, &room);
    return true;
}

/* GROUP BY would pass over every version. */
static const char *type_after(struct request *request, const char *type)
{
    g_auto(db_rows) row =
        db_query(request->db, "SELECT type FROM definitions WHERE type > ? ORDER BY type LIMIT 1",
                 DB_TEXT(type));
    return db_next(&row) ? sc_arena_copy(&request->arena, db_span(&row, 0)) : NULL;
}

bool list_definitions(void *context, struct request *request)
{
    const struct engine *engine = context;
    struct page page = page_open(request, "definitions");
    if (!sc_reader_finish(&request->reader))
        return false;
    for (const char *type = page.cursor ? page.cursor : ""; (type = type_after(request, type));) {
        const struct definition *newest =
            catalog_find(engine->query_catalog, request->db, type, 0, &request->error);
        if (!newest || !page_add(&page, describe(cJSON_CreateObject(), newest, request->db), type))
            break;
    }
    return true;
}
