#include "engine/store/catalog.h"

#include <inttypes.h>

struct catalog {
    GHashTable *by_id;
};

struct catalog *catalog_new(void)
{
    struct catalog *catalog = g_new(struct catalog, 1);
    catalog->by_id =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)definition_free);
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    g_hash_table_destroy(catalog->by_id);
    g_free(catalog);
}

const struct definition *catalog_by_id(struct catalog *catalog, struct db *db, int64_t id)
{
    struct definition *definition = g_hash_table_lookup(catalog->by_id, &id);
    if (definition)
        return definition;
    struct sc_error error = {.message = "it is missing"};
    g_auto(db_rows) row =
        db_query(db, "SELECT body, version FROM definitions WHERE id = ?", DB_INT(id));
    definition = db_next(&row) ? definition_parse(db_span(&row, 0), &error) : NULL;
    if (!definition) {
        db_fail(db, "cannot read definition %" PRId64 ": %s", id, error.message);
        return NULL;
    }
    definition->id = id;
    definition->version = db_int(&row, 1);
    g_hash_table_insert(catalog->by_id, &definition->id, definition);
    return definition;
}

const struct definition *catalog_find(struct catalog *catalog, struct db *db, const char *type,
                                      int64_t version, struct sc_error *error)
{
    int64_t id = db_scalar(db,
                           "SELECT id FROM definitions WHERE type = ?1 AND ?2 IN (0, version)"
                           " ORDER BY version DESC LIMIT 1",
                           DB_TEXT(type), DB_INT(version));
    const struct definition *definition = id != 0 ? catalog_by_id(catalog, db, id) : NULL;
    if (!definition && version != 0)
        sc_error_set(error, SC_CODE_NOT_FOUND, "version: \"%s\" has no version %" PRId64, type,
                     version);
    else if (!definition)
        sc_error_set(error, SC_CODE_NOT_FOUND, "type: no workflow \"%s\" is defined", type);
    return definition;
}

int64_t catalog_put(struct catalog *catalog, struct db *db, const struct definition *definition,
                    int64_t now_ns, bool *changed)
{
    struct sc_error none_yet;
    const struct definition *newest = catalog_find(catalog, db, definition->type, 0, &none_yet);
    *changed = !newest || !sc_json_equal(newest->text, definition->text);
    int64_t version = (newest ? newest->version : 0) + *changed;
    if (*changed)
        db_run(db, "INSERT INTO definitions (type, version, created_at, body) VALUES (?, ?, ?, ?)",
               DB_TEXT(definition->type), DB_INT(version), DB_INT(now_ns),
               DB_SPAN(definition->text));
    return version;
}
