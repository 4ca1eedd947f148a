#include "tools/introspection/scan.h"

#include <assert.h>

#include "engine/query/query.h"
#include "engine/store/ids.h"
#include "proto/times.h"
#include "reporting/artifacts/tables.h"
#include "reporting/sql/cells.h"
#include "tools/introspection/instants.h"

/* An instant's text leaves out what is less than a microsecond. */
enum { UNSHOWN_NS = 999 };

void scan_open(struct scan *scan)
{
    GPtrArray *scans = scan->reading->scans;
    if (!g_ptr_array_find(scans, NULL, &scan->slot)) {
        scan->slot = scans->len;
        g_ptr_array_add(scans, NULL);
    }
    scans->pdata[scan->slot] = scan;
    scan->cells = g_array_new(false, false, sizeof(struct db_value));
}

static void forget_rows(struct scan *scan)
{
    g_clear_pointer(&scan->run, run_free);
    g_clear_pointer(&scan->filled_for, g_free);
    g_array_set_size(scan->cells, 0);
    scan->row_start = 0;
    sc_arena_release(&scan->arena);
}

static void rewind_scan(struct scan *scan)
{
    db_rows_close(&scan->found);
    sc_arena_release(&scan->values);
    memset((void *)scan->arguments, 0, sizeof scan->arguments);
}

void scan_close(struct scan *scan)
{
    rewind_scan(scan);
    forget_rows(scan);
    g_array_unref(scan->cells);
    scan->reading->scans->pdata[scan->slot] = NULL;
}

/* ---- Making rows ---- */

void scan_add_row(struct scan *scan, const struct db_value *cells)
{
    unsigned count = 0;
    while (cells[count].type != 0)
        count++;
    assert((int)count == field_count(scan->relation));
    g_array_append_vals(scan->cells, cells, count);
}

static struct db_value cell_of_json(struct scan *scan, enum field_type type, struct sc_span json)
{
    int64_t integer;
    if (!json.text || sc_json_kind(json) == SC_JSON_NULL)
        return DB_NULL;
    if (type == FIELD_REAL)
        return DB_REAL(g_ascii_strtod(json.text, NULL));
    if (sc_json_integer(json, &integer))
        return DB_INT(integer);
    const char *text = sc_json_text(json, &scan->arena);
    return DB_TEXT(text ? text : sc_arena_copy(&scan->arena, json));
}

void scan_add_object(struct scan *scan, struct sc_span object)
{
    for (const struct field *field = scan->relation->fields; field->name; field++) {
        struct db_value cell = cell_of_json(scan, field->type, sc_json_member(object, field->name));
        g_array_append_val(scan->cells, cell);
    }
}

static void add_selected(struct scan *scan, sqlite3_stmt *select)
{
    for (int i = 0; scan->relation->fields[i].name; i++) {
        struct db_value cell = cell_of(select, i);
        if (cell.type == SQLITE_TEXT)
            cell.bytes.text = sc_arena_copy(&scan->arena, cell.bytes);
        g_array_append_val(scan->cells, cell);
    }
}

static void append_select_list(GString *sql, const struct scan *scan)
{
    for (int i = 0; scan->relation->fields[i].name; i++) {
        const struct field *field = &scan->relation->fields[i];
        g_string_append_printf(sql, "%s%s", i == 0 ? "SELECT " : ", ",
                               field->sql && scan->plan.used >> i & 1 ? field->sql : "NULL");
    }
}

bool fill_from_relations(struct scan *scan)
{
    g_autoptr(GString) sql = g_string_new("");
    append_select_list(sql, scan);
    g_autoptr(sqlite3_stmt) select = tables_prepare(scan->reading->sql, &scan->reading->fault,
                                                    "%s FROM %s", sql->str, scan->relation->from);
    if (!select)
        return false;
    int status;
    while ((status = sqlite3_step(select)) == SQLITE_ROW)
        add_selected(scan, select);
    return status == SQLITE_DONE;
}

/* ---- Searching a file ---- */

struct search {
    GString *conditions;
    struct db_value values[2 * FIELDS_MAX + 1];
    int count;
    bool from_far_end;
};

static void require(struct search *search, const char *left, const char *op, struct db_value value)
{
    g_string_append_printf(search->conditions, " AND (%s) %s ?", left, op);
    search->values[search->count++] = value;
}

static bool bounds_below(int op)
{
    return op != SQLITE_INDEX_CONSTRAINT_LT && op != SQLITE_INDEX_CONSTRAINT_LE;
}

static bool bounds_above(int op)
{
    return op != SQLITE_INDEX_CONSTRAINT_GT && op != SQLITE_INDEX_CONSTRAINT_GE;
}

/* Tasks have no index by time, so this finds the runs that were open then. The minute allows for a
 * wall clock that was set back, and the + keeps SQLite off an index that would lead to most runs.
 */
static void require_run_around(struct search *search, int op, int64_t at_ns)
{
    if (bounds_below(op)) {
        g_string_append(search->conditions,
                        " AND (runs.status IN ('queued', 'in_progress', 'compensating')"
                        " OR unlikely(runs.ended_at >= ?))");
        search->values[search->count++] = DB_INT(at_ns - SC_MINUTE);
    }
    if (bounds_above(op))
        require(search, "+runs.started_at", "<=", DB_INT(at_ns + SC_MINUTE));
}

static void require_instant(struct search *search, const struct field *field, int op, int64_t at_ns)
{
    if (field_is(field, FIELD_WITHIN_RUN)) {
        require_run_around(search, op, at_ns);
        return;
    }
    if (bounds_below(op))
        require(search, field->sql, ">=", DB_INT(at_ns));
    if (bounds_above(op))
        require(search, field->sql, "<=", DB_INT(at_ns + UNSHOWN_NS));
}

static void require_run(struct search *search, const struct field *field, int64_t run_id)
{
    g_autofree char *id = g_strdup_printf("%.*s.id", (int)strcspn(field->sql, "."), field->sql);
    require(search, id, "=", DB_INT(run_id));
}

static struct sc_span text_of(struct scan *scan, sqlite3_value *value)
{
    const char *text = (const char *)sqlite3_value_text(value);
    struct sc_span span = {text, (size_t)sqlite3_value_bytes(value)};
    return text ? (struct sc_span){sc_arena_copy(&scan->values, span), span.length} : SC_NO_SPAN;
}

/* A value of another type than its column's is left to SQLite, which knows how those compare. */
static void narrow(struct scan *scan, struct search *search, struct condition_plan condition,
                   sqlite3_value *value)
{
    const struct field *field = &scan->relation->fields[condition.field];
    int type = sqlite3_value_type(value), op = condition.op;
    const char *symbol = op == SQLITE_INDEX_CONSTRAINT_EQ ? "=" : bounds_below(op) ? ">=" : "<=";
    bool holds_integers = field->type == FIELD_INTEGER || field->type == FIELD_DURATION;
    int64_t at_ns;
    if (type == SQLITE_NULL)
        g_string_append(search->conditions, " AND false");
    else if (type == SQLITE_INTEGER && holds_integers)
        require(search, field->sql, symbol, DB_INT(sqlite3_value_int64(value)));
    else if (type == SQLITE_TEXT && op == SQLITE_INDEX_CONSTRAINT_EQ &&
             field_is(field, FIELD_RUN_KEY))
        require_run(search, field, ids_find(scan->db, text_of(scan, value)));
    else if (type == SQLITE_TEXT && field->type == FIELD_TEXT)
        require(search, field->sql, symbol, DB_SPAN(text_of(scan, value)));
    else if (field->type == FIELD_INSTANT &&
             instant_read(scan->reading, text_of(scan, value), &at_ns))
        require_instant(search, field, op, at_ns);
    search->from_far_end |=
        op == SQLITE_INDEX_CONSTRAINT_EQ && g_strcmp0(field->name, scan->relation->far_end) == 0;
}

static void start_search(struct scan *scan, sqlite3_value **values)
{
    const struct relation *relation = scan->relation;
    const struct scan_plan *plan = &scan->plan;
    g_autoptr(GString) conditions = g_string_new("");
    struct search search = {.conditions = conditions};
    for (int i = 0; i < plan->condition_count; i++)
        narrow(scan, &search, plan->conditions[i], values[i]);

    /* Statements are cached by their text, and a self-join needs two of the same. */
    g_autoptr(GString) sql = g_string_new("");
    g_string_printf(sql, "/* %u */ ", scan->slot);
    if (relation->expand) {
        g_string_append(sql, "SELECT runs.id");
    } else {
        append_select_list(sql, scan);
        g_string_append_printf(sql, ", %s", relation->key);
    }
    g_string_append_printf(sql, " FROM %s WHERE true%s",
                           search.from_far_end ? relation->from_far_end : relation->from,
                           conditions->str);
    if (plan->ordered_by >= 0)
        g_string_append_printf(sql, " ORDER BY %s%s", relation->fields[plan->ordered_by].sql,
                               plan->descending ? " DESC" : "");
    scan->found = db_query_with(scan->db, sql->str, search.values);
}

/* ---- Moving ---- */

static void expand_next_run(struct scan *scan)
{
    forget_rows(scan);
    scan->run = store_load_run(scan->db, scan->reading->catalog, db_int(&scan->found, 0));
    if (!scan->run)
        return;
    add_rowless_step(scan->run);
    scan->relation->expand(scan, scan->run);
}

static bool settle_on_row(struct scan *scan)
{
    scan->has_ended = false;
    while (reading_may_go_on(scan->reading) && scan->row_start >= scan->cells->len) {
        scan->has_ended = !db_next(&scan->found);
        if (scan->has_ended || !scan->relation->expand)
            break;
        expand_next_run(scan);
    }
    return reading_may_go_on(scan->reading);
}

/* The inner side of a join starts again for each row of the outer, mostly with the same arguments.
 */
static bool fill_unless_filled(struct scan *scan, sqlite3_value **values)
{
    GString *arguments = g_string_new("");
    for (int i = 0; i < scan->plan.condition_count; i++)
        scan->arguments[scan->plan.conditions[i].field] = text_of(scan, values[i]).text;
    for (int i = 0; i < FIELDS_MAX; i++)
        g_string_append_printf(arguments, "%s\n", scan->arguments[i] ? scan->arguments[i] : "");
    g_autofree char *wanted = g_string_free(arguments, false);
    scan->row_start = 0;
    if (g_strcmp0(wanted, scan->filled_for) == 0)
        return true;
    forget_rows(scan);
    scan->filled_for = g_steal_pointer(&wanted);
    return scan->relation->fill(scan);
}

bool scan_start(struct scan *scan, const struct scan_plan *plan, sqlite3_value **values)
{
    const struct relation *relation = scan->relation;
    rewind_scan(scan);
    scan->plan = *plan;
    if (relation->origin != ORIGIN_PROCESS)
        scan->db = reading_db(scan->reading, relation->origin);
    if (!reading_may_go_on(scan->reading))
        return false;
    if (relation->fill)
        return fill_unless_filled(scan, values) && settle_on_row(scan);
    forget_rows(scan);
    start_search(scan, values);
    return settle_on_row(scan);
}

bool scan_next(struct scan *scan)
{
    if (scan->cells->len > 0)
        scan->row_start += (unsigned)field_count(scan->relation);
    return settle_on_row(scan);
}

struct db_value scan_cell(const struct scan *scan, int field)
{
    if (field_is(&scan->relation->fields[field], FIELD_ARGUMENT))
        return DB_TEXT(scan->arguments[field]);
    if (scan->cells->len == 0)
        return cell_of(scan->found.statement, field);
    return g_array_index(scan->cells, struct db_value, scan->row_start + (unsigned)field);
}

int64_t scan_row_id(const struct scan *scan)
{
    const struct relation *relation = scan->relation;
    const char *source = relation->fill     ? scan->filled_for
                         : relation->expand ? scan->run->instance_id
                                            : db_text(&scan->found, field_count(relation));
    g_autofree char *key = g_strdup_printf("%u %s", scan->row_start, source);
    GHashTable *ids = scan->reading->row_ids;
    size_t id = GPOINTER_TO_SIZE(g_hash_table_lookup(ids, key));
    if (id == 0) {
        id = g_hash_table_size(ids) + 1;
        g_hash_table_insert(ids, g_steal_pointer(&key), GSIZE_TO_POINTER(id));
    }
    return (int64_t)id;
}
