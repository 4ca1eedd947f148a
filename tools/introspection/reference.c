#include "tools/introspection/reference.h"

#include <glib.h>

#include "proto/answer.h"

enum { TABLE_COLUMNS_MAX = 4 };

static const char *lifetime_of(const struct relation *relation)
{
    static const char *const lifetimes[] = {
        [ORIGIN_ENGINE] = "durable, in engine.db",
        [ORIGIN_REPORTING] = "durable, in reporting.db",
        [ORIGIN_SCHEDULER] = "durable, in scheduler.db",
        [ORIGIN_ALERTS] = "durable, in alerts.db",
        [ORIGIN_PROCESS] = "one process's view",
    };
    return lifetimes[relation->origin];
}

static const char *use_of(const struct field *field)
{
    if (field_is(field, FIELD_ARGUMENT))
        return "argument";
    if (field_is(field, FIELD_BULKY))
        return "by name";
    return field_is(field, FIELD_INDEXED) || field_is(field, FIELD_WITHIN_RUN) ? "narrows" : NULL;
}

cJSON *relation_describe(const struct relation *relation)
{
    cJSON *object = cJSON_CreateObject();
    sc_add_text(object, "name", relation->name);
    sc_add_text(object, "row", relation->row);
    sc_add_text(object, "lifetime", lifetime_of(relation));
    sc_add_text(object, "across_workers", relation->across_workers);
    sc_add_text(object, "notes", relation->notes);
    cJSON *columns = cJSON_AddArrayToObject(object, "columns");
    for (const struct field *field = relation->fields; field->name; field++) {
        cJSON *column = sc_add_object_item(columns);
        sc_add_text(column, "name", field->name);
        sc_add_text(column, "type", sc_word(&field_types, (int)field->type));
        sc_add_text(column, "use", use_of(field));
        sc_add_text(column, "meaning", field->meaning);
    }
    return object;
}

/* ---- Org ---- */

static void add_cells(GPtrArray *cells, const char *name, const char *const *others)
{
    g_ptr_array_add(cells, g_strdup(name));
    for (; *others; others++)
        g_ptr_array_add(cells, g_strdup(*others));
}
#define ADD_ROW(cells, first, ...) add_cells(cells, first, (const char *const[]){__VA_ARGS__, NULL})

/* The first row is the heading. */
static void write_table(GString *page, const GPtrArray *cells, unsigned columns)
{
    int widths[TABLE_COLUMNS_MAX] = {0};
    for (unsigned i = 0; i < cells->len; i++)
        widths[i % columns] = MAX(widths[i % columns], (int)strlen(cells->pdata[i]));
    for (unsigned i = 0; i < cells->len; i++) {
        g_string_append_printf(page, "| %-*s %s", widths[i % columns], (char *)cells->pdata[i],
                               (i + 1) % columns == 0 ? "|\n" : "");
        for (unsigned j = 0; i + 1 == columns && j < columns; j++) {
            g_autofree char *rule = g_strnfill((size_t)widths[j] + 2, '-');
            g_string_append_printf(page, "%c%s%s", j == 0 ? '|' : '+', rule,
                                   j + 1 == columns ? "|\n" : "");
        }
    }
}

static void write_overview(GString *page)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    ADD_ROW(cells, "Relation", "A row is", "Lifetime");
    for (int i = 0; relation_at(i); i++) {
        const struct relation *relation = relation_at(i);
        g_autofree char *link = g_strdup_printf("[[*%s][%s]]", relation->name, relation->name);
        ADD_ROW(cells, link, relation->row, lifetime_of(relation));
    }
    write_table(page, cells, 3);
}

static void write_relation(GString *page, const struct relation *relation)
{
    g_string_append_printf(
        page, "\n* %s\n\n- A row is %s.\n- Lifetime: %s.\n- Across workers: %s.\n", relation->name,
        relation->row, lifetime_of(relation), relation->across_workers);
    if (relation->notes)
        g_string_append_printf(page, "- %s\n", relation->notes);
    g_string_append_c(page, '\n');
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    ADD_ROW(cells, "Column", "Type", "Use", "Meaning");
    for (const struct field *field = relation->fields; field->name; field++) {
        g_autofree char *name = g_strdup_printf("=%s=", field->name);
        ADD_ROW(cells, name, sc_word(&field_types, (int)field->type),
                use_of(field) ? use_of(field) : "", field->meaning);
    }
    write_table(page, cells, 4);
}

char *reference_page(void)
{
    GString *page = g_string_new(
        "#+title: Relations\n"
        "#+options: ^:nil\n"
        "# Made by: engine-ctl relations --org > doc/relations.org\n\n"
        "What [[file:sql.org][engine-ctl sql]] selects from. A /durable/ relation is read from "
        "its role's file, with or without\n"
        "a server. /One process's view/ is asked of the running engine, and begins anew when that "
        "restarts.\n\n"
        "A condition on a column that /narrows/ spares reading other rows. =*= leaves out an "
        "/argument/, and a\n"
        "column that is given only /by name/.\n\n");
    write_overview(page);
    for (int i = 0; relation_at(i); i++)
        write_relation(page, relation_at(i));
    return g_string_free(page, false);
}
