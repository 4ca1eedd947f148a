#include "reporting/inquiries/dated.h"

#include "reporting/results.h"

#define AS_OF "as_of"

enum { ABSENT = -1 };

struct date {
    char as_of[sizeof "YYYY-MM-DD"];
    char results[ARTIFACT_KEY_LENGTH + 1];
};

struct dated {
    char *name;
    struct artifact_store *store;
    struct wanted wanted;
    GArray *dates;
    GPtrArray *columns; /* after as_of */
    GHashTable *places; /* from a column's name in lower case to one more than its index */
};

struct dated *dated_new(const char *name, struct artifact_store *store, struct wanted wanted)
{
    struct dated *dated = g_new(struct dated, 1);
    *dated = (struct dated){g_strdup(name),
                            store,
                            wanted,
                            g_array_new(false, false, sizeof(struct date)),
                            g_ptr_array_new_with_free_func(g_free),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return dated;
}

void dated_add_date(struct dated *dated, const char *as_of, const char *results)
{
    struct date date;
    g_strlcpy(date.as_of, as_of, sizeof date.as_of);
    g_strlcpy(date.results, results, sizeof date.results);
    g_array_append_val(dated->dates, date);
}

static int place_of(const struct dated *dated, const char *column)
{
    g_autofree char *folded = g_ascii_strdown(column, -1);
    return GPOINTER_TO_INT(g_hash_table_lookup(dated->places, folded)) - 1;
}

void dated_add_column(struct dated *dated, const char *name)
{
    if (place_of(dated, name) != ABSENT)
        return;
    bool clashes = g_ascii_strcasecmp(name, AS_OF) == 0;
    g_ptr_array_add(dated->columns, g_strdup(clashes ? "own_" AS_OF : name));
    g_hash_table_insert(dated->places, g_ascii_strdown(name, -1),
                        GUINT_TO_POINTER(dated->columns->len)); // NOLINT(performance-no-int-to-ptr)
}

void dated_free(struct dated *dated)
{
    g_free(dated->name);
    g_array_unref(dated->dates);
    g_ptr_array_unref(dated->columns);
    g_hash_table_unref(dated->places);
    g_free(dated);
}

/* ---- The virtual table ---- */

struct table {
    sqlite3_vtab base;
    const struct dated *dated;
};

struct cursor {
    sqlite3_vtab_cursor base;
    const struct dated *dated;
    unsigned date, dates_end;
    struct results *results; /* of that date, once it is open */
    int *sources;            /* for each column, its place in that date's table */
    int64_t row;             /* within that date */
};

static int table_connect(sqlite3 *db, void *context, int count G_GNUC_UNUSED,
                         const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **made,
                         char **message)
{
    const struct dated *dated = context;
    sqlite3_str *schema = sqlite3_str_new(db);
    sqlite3_str_appendall(schema, "CREATE TABLE dated (" AS_OF " TEXT");
    for (unsigned i = 0; i < dated->columns->len; i++)
        sqlite3_str_appendf(schema, ", \"%w\"", dated->columns->pdata[i]);
    sqlite3_str_appendall(schema, ")");
    int status = sqlite3_declare_vtab(db, sqlite3_str_value(schema));
    sqlite3_free(sqlite3_str_finish(schema));
    if (status != SQLITE_OK) {
        *message = sqlite3_mprintf("%s", sqlite3_errmsg(db));
        return status;
    }
    struct table *table = g_new0(struct table, 1);
    table->dated = dated;
    *made = &table->base;
    return sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
}

static int table_disconnect(sqlite3_vtab *table)
{
    g_free(table);
    return SQLITE_OK;
}

/* Loosely, since SQLite checks each row again. 0 for what bounds nothing. */
static char bound_of(unsigned char operation)
{
    switch (operation) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        return '=';
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
        return '>';
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
        return '<';
    default:
        return 0;
    }
}

/* The plan is a text with a bound for each argument. */
static int table_plan(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *info)
{
    sqlite3_str *bounds = sqlite3_str_new(NULL);
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        if (!constraint->usable || constraint->iColumn != 0 || !bound_of(constraint->op) ||
            sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") != 0)
            continue;
        sqlite3_str_appendchar(bounds, 1, bound_of(constraint->op));
        info->aConstraintUsage[i].argvIndex = sqlite3_str_length(bounds);
    }
    info->estimatedRows = 1000000 / (1 + 10 * sqlite3_str_length(bounds));
    info->estimatedCost = (double)info->estimatedRows;
    info->idxStr = sqlite3_str_finish(bounds);
    info->needToFreeIdxStr = true;
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **made)
{
    struct cursor *cursor = g_new0(struct cursor, 1);
    cursor->dated = ((struct table *)table)->dated;
    cursor->sources = g_new(int, cursor->dated->columns->len);
    *made = &cursor->base;
    return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    results_close(cursor->results);
    g_free(cursor->sources);
    g_free(cursor);
    return SQLITE_OK;
}

static const struct date *date_at(const struct cursor *cursor, unsigned index)
{
    return &g_array_index(cursor->dated->dates, struct date, index);
}

static bool open_date(struct cursor *cursor, struct sc_error *error)
{
    const struct dated *dated = cursor->dated;
    cursor->results = results_open_key(dated->store, date_at(cursor, cursor->date)->results,
                                       dated->wanted, error);
    const struct result_table *table =
        cursor->results ? results_table(cursor->results, dated->name, error) : NULL;
    if (!table)
        return false;
    cursor->row = 0;
    for (unsigned i = 0; i < dated->columns->len; i++)
        cursor->sources[i] = ABSENT;
    for (size_t i = 0; i < table->column_count; i++) {
        int place = place_of(dated, table->columns[i]);
        if (place != ABSENT)
            cursor->sources[place] = (int)i;
    }
    return true;
}

static bool advance(struct cursor *cursor, struct sc_error *error)
{
    for (; cursor->date < cursor->dates_end; cursor->date++) {
        if (!cursor->results && !open_date(cursor, error))
            return false;
        cursor->row++;
        if (results_next_row(cursor->results))
            return true;
        if (!results_finish(cursor->results, error))
            return false;
        results_close(g_steal_pointer(&cursor->results));
    }
    return true;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    struct sc_error error;
    if (advance(cursor, &error))
        return SQLITE_OK;
    base->pVtab->zErrMsg =
        sqlite3_mprintf("as of %s: %s", date_at(cursor, cursor->date)->as_of, error.message);
    return SQLITE_ERROR;
}

static void narrow(struct cursor *cursor, char bound, const char *as_of)
{
    while (bound != '<' && cursor->date < cursor->dates_end &&
           strcmp(date_at(cursor, cursor->date)->as_of, as_of) < 0)
        cursor->date++;
    while (bound != '>' && cursor->date < cursor->dates_end &&
           strcmp(date_at(cursor, cursor->dates_end - 1)->as_of, as_of) > 0)
        cursor->dates_end--;
}

static int cursor_begin(sqlite3_vtab_cursor *base, int plan G_GNUC_UNUSED, const char *bounds,
                        int count, sqlite3_value **values)
{
    struct cursor *cursor = (struct cursor *)base;
    results_close(g_steal_pointer(&cursor->results));
    cursor->date = 0;
    cursor->dates_end = cursor->dated->dates->len;
    for (int i = 0; i < count; i++) {
        if (sqlite3_value_type(values[i]) == SQLITE_TEXT)
            narrow(cursor, bounds[i], (const char *)sqlite3_value_text(values[i]));
    }
    return cursor_next(base);
}

static int cursor_has_ended(sqlite3_vtab_cursor *base)
{
    const struct cursor *cursor = (struct cursor *)base;
    return cursor->date >= cursor->dates_end;
}

static int cursor_value(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const struct cursor *cursor = (struct cursor *)base;
    struct db_value cell = DB_NULL;
    if (column == 0)
        cell = DB_TEXT(date_at(cursor, cursor->date)->as_of);
    else if (cursor->sources[column - 1] != ABSENT)
        cell = results_value(cursor->results, (size_t)cursor->sources[column - 1]);
    if (cell.type == SQLITE_INTEGER)
        sqlite3_result_int64(result, cell.integer);
    else if (cell.type == SQLITE_FLOAT)
        sqlite3_result_double(result, cell.real);
    else if (cell.type == SQLITE_TEXT)
        sqlite3_result_text(result, cell.bytes.text, (int)cell.bytes.length, SQLITE_TRANSIENT);
    return SQLITE_OK;
}

/* SQLite tells by it which rows two sides of an OR have both found, so it is the same in any scan.
 */
static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const struct cursor *cursor = (struct cursor *)base;
    *rowid = ((int64_t)cursor->date << 40) + cursor->row;
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xConnect = table_connect,
    .xDisconnect = table_disconnect,
    .xBestIndex = table_plan,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = cursor_begin,
    .xNext = cursor_next,
    .xEof = cursor_has_ended,
    .xColumn = cursor_value,
    .xRowid = cursor_rowid,
};

/* SQLite makes no automatic index on a virtual table, so a join of one day with the day before
 * would take the square of the rows. It does index a view that it cannot flatten, which the empty
 * half of the union ensures, and it still passes conditions down into one. The first use of the
 * table looks to an authorizer like a write, so it is made here. */
bool dated_install(struct dated *dated, sqlite3 *db, struct sc_error *error)
{
    g_autofree char *hidden = g_strconcat("dated ", dated->name, NULL);
    g_autoptr(GString) nulls = g_string_new("CAST(NULL AS TEXT)");
    for (unsigned i = 0; i < dated->columns->len; i++)
        g_string_append(nulls, ", NULL");
    if (sqlite3_create_module(db, hidden, &module, dated) != SQLITE_OK)
        return tables_fail(db, error);
    return tables_run(db, error,
                      "SELECT 1 FROM \"%w\" WHERE 0;"
                      "CREATE VIEW \"%w\" AS SELECT * FROM \"%w\" UNION ALL SELECT %s WHERE 0",
                      hidden, dated->name, hidden, nulls->str);
}
