#include "engine/store/catalog.h"

#include <inttypes.h>

struct catalog {
    GHashTable *by_id;
    struct definition *peeked;
};

struct catalog *catalog_new(void)
{
    struct catalog *catalog = g_new0(struct catalog, 1);
    catalog->by_id =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)definition_free);
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    g_hash_table_destroy(catalog->by_id);
    definition_free(catalog->peeked);
    g_free(catalog);
}

static struct definition *read_definition(struct db *db, int64_t id)
{
    struct sc_error error = {.message = "it is missing"};
    g_auto(db_rows) row =
        db_query(db, "SELECT body, version FROM definitions WHERE id = ?", DB_INT(id));
    struct definition *definition =
        db_next(&row) ? definition_parse(db_span(&row, 0), &error) : NULL;
    if (!definition) {
        db_fail(db, "cannot read definition %" PRId64 ": %s", id, error.message);
        return NULL;
    }
    definition->id = id;
    definition->version = db_int(&row, 1);
    return definition;
}

const struct definition *catalog_by_id(struct catalog *catalog, struct db *db, int64_t id)
{
    struct definition *definition = g_hash_table_lookup(catalog->by_id, &id);
    if (!definition && (definition = read_definition(db, id)))
        g_hash_table_insert(catalog->by_id, &definition->id, definition);
    return definition;
}

static int64_t id_of(struct db *db, const char *type, int64_t version)
{
    return db_scalar(db,
                     "SELECT id FROM definitions WHERE type = ? AND version BETWEEN ? AND ?"
                     " ORDER BY version DESC LIMIT 1",
                     DB_TEXT(type), DB_INT(version), DB_INT(version != 0 ? version : INT64_MAX));
}

const struct definition *catalog_peek(struct catalog *catalog, struct db *db, const char *type)
{
    int64_t id = id_of(db, type, 0);
    const struct definition *kept = g_hash_table_lookup(catalog->by_id, &id);
    if (kept || id == 0)
        return kept;
    if (!catalog->peeked || catalog->peeked->id != id) {
        definition_free(catalog->peeked);
        catalog->peeked = read_definition(db, id);
    }
    return catalog->peeked;
}

const struct definition *catalog_find(struct catalog *catalog, struct db *db, const char *type,
                                      int64_t version, struct sc_error *error)
{
    int64_t id = id_of(db, type, version);
    const struct definition *definition = id != 0 ? catalog_by_id(catalog, db, id) : NULL;
    if (!definition && version != 0)
        sc_error_set(error, SC_CODE_NOT_FOUND, "version: \"%s\" has no version %" PRId64, type,
                     version);
    else if (!definition)
        sc_error_set(error, SC_CODE_NOT_FOUND, "type: no workflow \"%s\" is defined", type);
    return definition;
}

/* Breadth first, so the way that it names is a shortest one. `starters` maps each type that has
 * been reached to one that starts it. */
static bool reaches_itself(struct catalog *catalog, struct db *db,
                           const struct definition *definition, GHashTable *starters)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, (void *)definition);
    for (unsigned i = 0; i < reached->len; i++) {
        const struct definition *parent = reached->pdata[i];
        for (unsigned j = 0; j < parent->steps->len; j++) {
            const struct step *step = parent->steps->pdata[j];
            if (step->kind != STEP_WORKFLOW || g_hash_table_contains(starters, step->target))
                continue;
            g_hash_table_insert(starters, (char *)step->target, (char *)parent->type);
            if (strcmp(step->target, definition->type) == 0)
                return true;
            struct sc_error not_yet;
            const struct definition *child = catalog_find(catalog, db, step->target, 0, &not_yet);
            if (child)
                g_ptr_array_add(reached, (void *)child);
        }
    }
    return false;
}

bool catalog_check_children(struct catalog *catalog, struct db *db,
                            const struct definition *definition, struct sc_error *error)
{
    g_autoptr(GHashTable) starters = g_hash_table_new(g_str_hash, g_str_equal);
    if (!reaches_itself(catalog, db, definition, starters))
        return true;
    g_autoptr(GString) way = g_string_new(definition->type);
    const char *child, *type = definition->type;
    do {
        child = type;
        type = g_hash_table_lookup(starters, child);
        g_string_prepend(g_string_prepend(way, " starts "), type);
    } while (strcmp(type, definition->type) != 0);
    struct step **step = (struct step **)definition->steps->pdata;
    while ((*step)->kind != STEP_WORKFLOW || strcmp((*step)->target, child) != 0)
        step++;
    return sc_fail(error, SC_CODE_INVALID, "%s.workflow: that would make a cycle of types: %s",
                   (*step)->path, way->str);
}

int64_t catalog_put(struct catalog *catalog, struct db *db, const struct definition *definition,
                    int64_t now_ns, bool *changed)
{
    const struct definition *newest = catalog_peek(catalog, db, definition->type);
    *changed = !newest || !sc_json_equal(newest->text, definition->text);
    int64_t version = (newest ? newest->version : 0) + *changed;
    if (*changed)
        db_run(db, "INSERT INTO definitions (type, version, created_at, body) VALUES (?, ?, ?, ?)",
               DB_TEXT(definition->type), DB_INT(version), DB_INT(now_ns),
               DB_SPAN(definition->text));
    return version;
}
