#include "tools/introspection/virtual_tables.h"

#include "proto/times.h"
#include "reporting/artifacts/tables.h"
#include "tools/introspection/instants.h"
#include "tools/introspection/scan.h"

struct table {
    sqlite3_vtab base;
    struct reading *reading;
    const struct relation *relation;
    GArray *plans; /* that SQLite was offered, by number */
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct scan scan;
};

/* ---- Declaring ---- */

static const char *declared_type(enum field_type type)
{
    switch (type) {
    case FIELD_INTEGER:
    case FIELD_BOOLEAN:
    case FIELD_DURATION:
        return "INTEGER";
    case FIELD_REAL:
        return "REAL";
    default:
        return "TEXT";
    }
}

static const char *collation_of(const struct field *field)
{
    return field->type == FIELD_INSTANT ? INSTANT_COLLATION : "BINARY";
}

static int connect_table(sqlite3 *db, void *reading, int count G_GNUC_UNUSED,
                         const char *const *arguments, sqlite3_vtab **made,
                         char **message G_GNUC_UNUSED)
{
    const struct relation *relation = relation_named(arguments[2]);
    if (!relation)
        return SQLITE_ERROR;
    g_autoptr(GString) sql = g_string_new("CREATE TABLE x (");
    for (const struct field *field = relation->fields; field->name; field++) {
        bool is_hidden = field_is(field, FIELD_ARGUMENT) || field_is(field, FIELD_BULKY);
        g_string_append_printf(sql, "%s %s%s COLLATE %s%s", field->name, declared_type(field->type),
                               is_hidden ? " HIDDEN" : "", collation_of(field),
                               field[1].name ? ", " : ")");
    }
    int status = sqlite3_declare_vtab(db, sql->str);
    if (status != SQLITE_OK)
        return status;
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    struct table *table = g_new(struct table, 1);
    *table = (struct table){.reading = reading,
                            .relation = relation,
                            .plans = g_array_new(false, false, sizeof(struct scan_plan))};
    *made = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base)
{
    g_array_unref(((struct table *)base)->plans);
    g_free(base);
    return SQLITE_OK;
}

/* ---- Planning ---- */

static void take_condition(sqlite3_index_info *info, int i, struct scan_plan *plan)
{
    plan->conditions[plan->condition_count++] =
        (struct condition_plan){info->aConstraint[i].iColumn, info->aConstraint[i].op};
    info->aConstraintUsage[i].argvIndex = plan->condition_count;
}

static int take_argument(struct table *table, sqlite3_index_info *info, int i,
                         struct scan_plan *plan)
{
    const char *name = table->relation->fields[info->aConstraint[i].iColumn].name;
    if (info->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_EQ) {
        reading_fail(table->reading, SC_CODE_INVALID,
                     "%s is an argument of %s, so give it with =, as in since = ago('2h')", name,
                     table->relation->name);
        return SQLITE_ERROR;
    }
    if (!info->aConstraint[i].usable || plan->condition_count == FIELDS_MAX)
        return SQLITE_CONSTRAINT;
    take_condition(info, i, plan);
    /* So that NULL means none. */
    info->aConstraintUsage[i].omit = true;
    return SQLITE_OK;
}

static bool can_search_by(sqlite3_index_info *info, int i, const struct field *field)
{
    int op = info->aConstraint[i].op;
    bool compares = op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_GT ||
                    op == SQLITE_INDEX_CONSTRAINT_GE || op == SQLITE_INDEX_CONSTRAINT_LT ||
                    op == SQLITE_INDEX_CONSTRAINT_LE;
    /* SQLite makes a search of each value of an IN. */
    bool would_repeat_scan = !field_is(field, FIELD_INDEXED) && sqlite3_vtab_in(info, i, -1);
    return compares && info->aConstraint[i].usable && !would_repeat_scan &&
           (field->sql || field_is(field, FIELD_WITHIN_RUN)) &&
           g_ascii_strcasecmp(sqlite3_vtab_collation(info, i), collation_of(field)) == 0;
}

/* A guess at the share of the rows that a search by this must look at. */
static double share_left_by(const struct field *field, int op)
{
    if (!field_is(field, FIELD_INDEXED) && !field_is(field, FIELD_WITHIN_RUN))
        return 0.9;
    if (op != SQLITE_INDEX_CONSTRAINT_EQ)
        return 0.05;
    return field_is(field, FIELD_KEY) ? 1e-6 : 0.1;
}

static void take_order(const struct relation *relation, sqlite3_index_info *info,
                       struct scan_plan *plan)
{
    if (relation->expand || info->nOrderBy != 1 || info->aOrderBy[0].iColumn < 0 ||
        !field_is(&relation->fields[info->aOrderBy[0].iColumn], FIELD_INDEXED))
        return;
    plan->ordered_by = info->aOrderBy[0].iColumn;
    plan->descending = info->aOrderBy[0].desc;
    info->orderByConsumed = true;
}

static int plan_scan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    struct table *table = (struct table *)base;
    const struct relation *relation = table->relation;
    struct scan_plan plan = {.used = info->colUsed, .ordered_by = -1};
    double rows = relation->fill ? 100 : 1e6;
    for (int i = 0; i < info->nConstraint; i++) {
        int op = info->aConstraint[i].op;
        if (info->aConstraint[i].iColumn < 0 || op == SQLITE_INDEX_CONSTRAINT_LIMIT ||
            op == SQLITE_INDEX_CONSTRAINT_OFFSET)
            continue;
        const struct field *field = &relation->fields[info->aConstraint[i].iColumn];
        if (field_is(field, FIELD_ARGUMENT)) {
            int status = take_argument(table, info, i, &plan);
            if (status != SQLITE_OK)
                return status;
        } else if (!relation->fill && plan.condition_count < FIELDS_MAX &&
                   can_search_by(info, i, field)) {
            take_condition(info, i, &plan);
            rows *= share_left_by(field, op);
        }
    }
    take_order(relation, info, &plan);
    info->estimatedRows = (sqlite3_int64)rows + 1;
    info->estimatedCost = (rows + 1) * (relation->expand ? 30 : 1);
    info->idxNum = (int)table->plans->len;
    g_array_append_val(table->plans, plan);
    return SQLITE_OK;
}

/* ---- Reading ---- */

static struct scan *scan_of(sqlite3_vtab_cursor *base)
{
    return &((struct cursor *)base)->scan;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **made)
{
    const struct table *table = (struct table *)base;
    struct cursor *cursor = g_new(struct cursor, 1);
    *cursor = (struct cursor){.scan = {.reading = table->reading, .relation = table->relation}};
    scan_open(&cursor->scan);
    *made = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    scan_close(scan_of(base));
    g_free(base);
    return SQLITE_OK;
}

static int start(sqlite3_vtab_cursor *base, int number, const char *name G_GNUC_UNUSED,
                 int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const GArray *plans = ((struct table *)base->pVtab)->plans;
    return scan_start(scan_of(base), &g_array_index(plans, struct scan_plan, number), values)
               ? SQLITE_OK
               : SQLITE_ERROR;
}

static int next(sqlite3_vtab_cursor *base)
{
    return scan_next(scan_of(base)) ? SQLITE_OK : SQLITE_ERROR;
}

static int has_ended(sqlite3_vtab_cursor *base)
{
    return scan_of(base)->has_ended;
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *context, int field)
{
    const struct scan *scan = scan_of(base);
    struct db_value cell = scan_cell(scan, field);
    if (cell.type == SQLITE_INTEGER && scan->relation->fields[field].type == FIELD_INSTANT) {
        if (cell.integer != 0)
            sqlite3_result_text(context, sc_instant_text(cell.integer).text, -1, SQLITE_TRANSIENT);
    } else if (cell.type == SQLITE_INTEGER) {
        sqlite3_result_int64(context, cell.integer);
    } else if (cell.type == SQLITE_FLOAT) {
        sqlite3_result_double(context, cell.real);
    } else if (cell.type == SQLITE_TEXT) {
        sqlite3_result_text(context, cell.bytes.text, (int)cell.bytes.length, SQLITE_TRANSIENT);
    }
    return SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    *id = scan_row_id(scan_of(base));
    return SQLITE_OK;
}

/* ---- Installing ---- */

bool virtual_tables_install(struct reading *reading, struct sc_error *error)
{
    static const sqlite3_module module = {
        .xCreate = connect_table,
        .xConnect = connect_table,
        .xBestIndex = plan_scan,
        .xDisconnect = disconnect_table,
        .xDestroy = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = start,
        .xNext = next,
        .xEof = has_ended,
        .xColumn = give_cell,
        .xRowid = give_row_id,
    };
    if (sqlite3_create_module(reading->sql, "relation", &module, reading) != SQLITE_OK)
        return tables_fail(reading->sql, error);
    for (int i = 0; relation_at(i); i++) {
        if (!tables_run(reading->sql, error, "CREATE VIRTUAL TABLE %s USING relation",
                        relation_at(i)->name))
            return false;
    }
    return true;
}
