/* Workflows, and where their steps lead. */
#include "engine/core/run.h"
#include "proto/stats.h"
#include "tools/introspection/scan.h"

struct version {
    const struct definition *definition;
    bool is_newest;
};

static void add_edge(struct scan *scan, struct version version, const char *step, const char *kind,
                     const struct policy *policy, const char *child_type)
{
    scan_add(scan, DB_TEXT(version.definition->type), DB_INT(version.definition->version),
             DB_INT(version.is_newest), DB_TEXT(step), DB_TEXT(kind), DB_TEXT(policy->subject),
             DB_TEXT(child_type), policy->deadline_ns > 0 ? DB_INT(policy->deadline_ns) : DB_NULL,
             DB_NULL);
}

static void add_edges(struct scan *scan, struct version version)
{
    const char *undo = sc_word(&sc_kinds, SC_KIND_COMPENSATION);
    const struct definition *definition = version.definition;
    for (unsigned i = 0; i < definition->steps->len; i++) {
        const struct step *step = definition->steps->pdata[i];
        const char *kind = step->kind == STEP_COMMAND ? sc_word(&sc_kinds, SC_KIND_COMMAND)
                                                      : sc_word(&step_kinds, (int)step->kind);
        add_edge(scan, version, step->name, kind, &step->command,
                 step->kind == STEP_WORKFLOW ? step->target : NULL);
        if (step->compensation)
            add_edge(scan, version, step->name, undo, step->compensation, NULL);
    }
    if (definition->terminal_compensation)
        add_edge(scan, version, TERMINAL_COMPENSATION, undo, definition->terminal_compensation,
                 NULL);
}

static bool fill_with_edges(struct scan *scan)
{
    const char *versions = scan->arguments[field_position(scan->relation, "versions")];
    if (versions && !g_str_equal(versions, "newest")) {
        reading_fail(scan->reading, SC_CODE_INVALID, "versions: must be 'newest', or left out");
        return false;
    }
    g_auto(db_rows) rows = db_query(
        scan->db,
        "SELECT id, version = (SELECT max(version) FROM definitions WHERE type = this.type)"
        " AS is_newest FROM definitions AS this WHERE is_newest OR ? ORDER BY type, version",
        DB_INT(!versions));
    while (db_next(&rows) && reading_may_go_on(scan->reading)) {
        const struct definition *definition =
            catalog_by_id(scan->reading->catalog, scan->db, db_int(&rows, 0));
        if (definition)
            add_edges(scan, (struct version){definition, db_int(&rows, 1)});
    }
    return true;
}

// clang-format off
const struct relation definition_relations[] = {
    {
        .name = "definitions",
        .row = "a workflow, as its newest version has it",
        .across_workers = SAME_ACROSS_WORKERS,
        .fields = FIELDS(
            {"type", FIELD_TEXT, "its name", "type", FIELD_KEY},
            {"version", FIELD_INTEGER, "the newest", "version", 0},
            {"created_at", FIELD_INSTANT, "when that was stored", "created_at", 0},
            {"owner", FIELD_TEXT, "who alone may start it", "body ->> '$.owner'", 0},
            {"on_failure", FIELD_TEXT, "compensate or stop",
             "coalesce(body ->> '$.on_failure', 'compensate')", 0},
            {"concurrency_limit", FIELD_INTEGER, "runs at once, for each key",
             "body ->> '$.concurrency.limit'", 0},
            {"is_paused", FIELD_BOOLEAN, "whether its commands are held back",
             "coalesce((SELECT paused FROM paces WHERE paces.type = newest.type), 0)", 0}),
        .from = "(SELECT * FROM definitions AS this"
                " WHERE version = (SELECT max(version) FROM definitions WHERE type = this.type))"
                " AS newest",
        .key = "id",
    },
    {
        .name = "definitions_raw",
        .row = "a version of a workflow",
        .across_workers = SAME_ACROSS_WORKERS,
        .fields = FIELDS(
            {"type", FIELD_TEXT, "its name", "type", FIELD_KEY},
            {"version", FIELD_INTEGER, "from 1", "version", 0},
            {"created_at", FIELD_INSTANT, "when it was stored", "created_at", 0},
            {"definition", FIELD_JSON, "as it was written", "body", FIELD_BULKY}),
        .from = "definitions",
        .key = "id",
    },
    {
        .name = "definitions_graph",
        .row = "a step or a compensation of a version, and where it leads",
        .across_workers = SAME_ACROSS_WORKERS,
        .notes = "It has the steps of every case of a select, in the order written.",
        .fields = FIELDS(
            {"type", FIELD_TEXT, "the workflow", NULL, 0},
            {"version", FIELD_INTEGER, "of its definition", NULL, 0},
            {"is_newest", FIELD_BOOLEAN, "whether new runs get that version", NULL, 0},
            {"step", FIELD_TEXT, "its name, or " TERMINAL_COMPENSATION, NULL, 0},
            {"kind", FIELD_TEXT, "as in steps; a for_each has that of its items", NULL, 0},
            {"subject", FIELD_TEXT, "where its commands go", NULL, 0},
            {"child_type", FIELD_TEXT, "the workflow that it runs", NULL, 0},
            {"deadline_ns", FIELD_DURATION, "its budget; null for none", NULL, 0},
            {"versions", FIELD_TEXT, "'newest', to read no older one", NULL, FIELD_ARGUMENT}),
        .fill = fill_with_edges,
    },
    {0},
};
// clang-format on
