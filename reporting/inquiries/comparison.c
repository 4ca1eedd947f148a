#include "reporting/inquiries/comparison.h"

#include <float.h>
#include <math.h>

#include "reporting/sql/cells.h"

const char *const side_names[SIDES] = {[FROM] = "from", [TO] = "to"};

/* In the order in which they are tried as a key. A column that only repeats its instance's as_of is
 * left out, or no row of one date would match any of another. */
enum role { ROLE_DATE, ROLE_NAMED_KEY, ROLE_LABEL, ROLE_MEASURE };

struct column {
    const char *name;
    enum role role;
};

enum change { ADDED, REMOVED, CHANGED, UNCHANGED, CHANGES };
static const char *const change_words[CHANGES] = {"added", "removed", "changed", "unchanged"};

struct table {
    const struct comparison *comparison;
    const char *name;
    struct sc_arena *arena;
    struct sc_error *error;
    GArray *columns; /* that both sides have; once they are arranged, the key's come first */
    int key_length;
    int64_t counts[CHANGES], listed;
};

static struct column *column_at(const struct table *table, int index)
{
    return &g_array_index(table->columns, struct column, index);
}

static int width(const struct table *table)
{
    return (int)table->columns->len;
}

static bool next_row(const struct table *table, sqlite3_stmt *rows)
{
    return table->error->code == SC_CODE_NONE &&
           sandbox_next(table->comparison->sandbox, rows, table->error);
}

static bool is_sound(const struct table *table)
{
    return table->error->code == SC_CODE_NONE;
}

/* ---- Columns ---- */

static bool has_column(const struct table *table, enum side side, const char *name)
{
    return sqlite3_table_column_metadata(table->comparison->db, side_names[side], table->name, name,
                                         NULL, NULL, NULL, NULL, NULL) == SQLITE_OK;
}

/* Those that only this side has go to `own`. */
static bool find_columns(struct table *table, enum side side, cJSON *own)
{
    g_autoptr(sqlite3_stmt) all =
        tables_prepare(table->comparison->db, table->error, "SELECT * FROM \"%w\".\"%w\"",
                       side_names[side], table->name);
    for (int i = 0; all && i < sqlite3_column_count(all); i++) {
        const char *name = sqlite3_column_name(all, i);
        struct column column = {sc_arena_copy(table->arena, sc_span_of(name)), ROLE_DATE};
        if (!has_column(table, side == TO ? FROM : TO, name))
            cJSON_AddItemToArray(own, cJSON_CreateString(name));
        else if (side == TO)
            g_array_append_val(table->columns, column);
    }
    return all != NULL;
}

static bool find_roles(struct table *table, enum side side)
{
    const struct comparison *comparison = table->comparison;
    sqlite3_str *list = sqlite3_str_new(comparison->db);
    for (int i = 0; i < width(table); i++)
        sqlite3_str_appendf(list,
                            "max(CASE WHEN typeof(\"%w\") = 'real' THEN %d"
                            " WHEN \"%w\" IS %Q THEN %d ELSE %d END), ",
                            column_at(table, i)->name, ROLE_MEASURE, column_at(table, i)->name,
                            comparison->as_of[side], ROLE_DATE, ROLE_LABEL);
    g_autoptr(sqlite3_stmt) roles =
        tables_prepare(comparison->db, table->error, "SELECT %z count(*) FROM \"%w\".\"%w\"",
                       sqlite3_str_finish(list), side_names[side], table->name);
    if (!roles || !next_row(table, roles))
        return false;
    for (int i = 0; i < width(table); i++)
        column_at(table, i)->role =
            MAX(column_at(table, i)->role, (enum role)sqlite3_column_int(roles, i));
    return true;
}

static bool name_key(struct table *table, const char *name)
{
    for (int i = 0; name && i < width(table); i++) {
        struct column *column = column_at(table, i);
        if (g_ascii_strcasecmp(column->name, name) == 0) {
            column->role = column->role == ROLE_DATE ? ROLE_DATE : ROLE_NAMED_KEY;
            return true;
        }
    }
    return sc_fail(table->error, SC_CODE_INVALID, "the key's \"%.80s\" is no column of both sides",
                   name ? name : "");
}

static int compare_roles(const void *a, const void *b)
{
    return (int)((const struct column *)a)->role - (int)((const struct column *)b)->role;
}

static bool arrange_columns(struct table *table, struct sc_span key)
{
    for (struct sc_json_walk name = sc_json_walk(key.text ? key : SC_LITERAL("[]"));
         sc_json_next(&name);) {
        if (!name_key(table, sc_json_text(name.value, table->arena)))
            return false;
    }
    g_array_sort(table->columns, compare_roles); /* which is stable */
    while (width(table) > 0 && column_at(table, 0)->role == ROLE_DATE)
        g_array_remove_index(table->columns, 0);
    while (table->key_length < width(table) &&
           column_at(table, table->key_length)->role == ROLE_NAMED_KEY)
        table->key_length++;
    return true;
}

/* ---- The key ---- */

static bool sort_side(const struct table *table, enum side side)
{
    const struct comparison *comparison = table->comparison;
    sqlite3_str *columns = sqlite3_str_new(comparison->db);
    for (int i = 0; i < width(table); i++)
        sqlite3_str_appendf(columns, "\"%w\", ", column_at(table, i)->name);
    sqlite3_str_appendall(columns, "NULL");
    const char *list = sqlite3_str_value(columns), *name = side_names[side];
    bool sorted = tables_run(comparison->db, table->error,
                             "DROP TABLE IF EXISTS temp.\"%w\"; CREATE TEMP TABLE \"%w\" AS"
                             " SELECT %s FROM \"%w\".\"%w\" ORDER BY %s",
                             name, name, list, name, table->name, list) ||
                  sandbox_fail(comparison->sandbox, table->error);
    sqlite3_free(sqlite3_str_finish(columns));
    return sorted;
}

static sqlite3_stmt *sorted_rows(const struct table *table, enum side side, int skipped)
{
    return tables_prepare(table->comparison->db, table->error,
                          "SELECT * FROM temp.\"%w\" ORDER BY _rowid_ LIMIT -1 OFFSET %d",
                          side_names[side], skipped);
}

static int equal_columns(sqlite3_stmt *a, sqlite3_stmt *b, int most)
{
    int count = 0;
    while (count < most && cell_compare(cell_of(a, count), cell_of(b, count)) == 0)
        count++;
    return count;
}

static void add_key(struct sc_buffer *json, const struct table *table, sqlite3_stmt *row)
{
    sc_buffer_add_text(json, "{");
    for (int i = 0; i < table->key_length; i++) {
        sc_buffer_add_text(json, i > 0 ? "," : "");
        sc_buffer_add_string(json, column_at(table, i)->name);
        sc_buffer_add_text(json, ":");
        cell_add_json(json, cell_of(row, i));
    }
    sc_buffer_add_text(json, "}");
}

static bool refuse_key(const struct table *table, sqlite3_stmt *row)
{
    SC_BUFFER(key);
    add_key(&key, table, row);
    return sc_fail(table->error, SC_CODE_INVALID,
                   "more than one row has the key %.500s; add a column to the key", key.text);
}

/* In sorted rows, those that are hardest to tell apart are neighbours. */
static bool fit_key(struct table *table, enum side side, bool is_named)
{
    g_autoptr(sqlite3_stmt) row = sorted_rows(table, side, 0);
    g_autoptr(sqlite3_stmt) following = sorted_rows(table, side, 1);
    while (next_row(table, row) && next_row(table, following)) {
        int equal = equal_columns(row, following, width(table));
        if (is_named && equal >= table->key_length)
            return refuse_key(table, row);
        table->key_length = CLAMP(equal + 1, table->key_length, width(table));
    }
    return is_sound(table);
}

/* ---- Changes ---- */

/* To the digits that the two numbers have, so that 0.3 - 0.1 is 0.2. */
static struct db_value difference(struct db_value from, struct db_value to)
{
    int64_t whole;
    if (!cell_is_number(from) || !cell_is_number(to))
        return DB_NULL;
    if (from.type == SQLITE_INTEGER && to.type == SQLITE_INTEGER &&
        !__builtin_sub_overflow(to.integer, from.integer, &whole))
        return DB_INT(whole);
    long double exact = cell_number(to) - cell_number(from);
    long double larger = fmaxl(fabsl(cell_number(from)), fabsl(cell_number(to)));
    long double scale = powl(10, DBL_DIG - ceill(log10l(larger)));
    long double rounded = roundl(exact * scale) / scale;
    double real = (double)(rounded != 0 ? rounded : exact);
    return isfinite(real) ? DB_REAL(real) : DB_NULL;
}

static bool differ(const struct table *table, struct db_value from, struct db_value to)
{
    if (cell_compare(from, to) == 0)
        return false;
    struct db_value moved = difference(from, to);
    return !cell_is_number(moved) || fabsl(cell_number(moved)) > table->comparison->tolerance;
}

/* One of the rows may be NULL. */
static void add_cells(struct sc_buffer *json, const struct table *table, sqlite3_stmt *from,
                      sqlite3_stmt *to)
{
    const char *separator = "";
    for (int i = table->key_length; i < width(table); i++) {
        struct db_value before = from ? cell_of(from, i) : DB_NULL;
        struct db_value after = to ? cell_of(to, i) : DB_NULL;
        if (!differ(table, before, after) && from && to)
            continue;
        sc_buffer_printf(json, "%s{\"column\":", separator);
        sc_buffer_add_string(json, column_at(table, i)->name);
        sc_buffer_add_text(json, ",\"from\":");
        cell_add_json(json, before);
        sc_buffer_add_text(json, ",\"to\":");
        cell_add_json(json, after);
        sc_buffer_add_text(json, ",\"difference\":");
        cell_add_json(json, difference(before, after));
        sc_buffer_add_text(json, "}");
        separator = ",";
    }
}

static enum change change_between(const struct table *table, sqlite3_stmt *from, sqlite3_stmt *to)
{
    if (!from || !to)
        return to ? ADDED : REMOVED;
    for (int i = table->key_length; i < width(table); i++) {
        if (differ(table, cell_of(from, i), cell_of(to, i)))
            return CHANGED;
    }
    return UNCHANGED;
}

static bool note(struct table *table, sqlite3_stmt *from, sqlite3_stmt *to)
{
    enum change change = change_between(table, from, to);
    table->counts[change]++;
    if (change == UNCHANGED || table->listed == table->comparison->listed_max)
        return true;
    table->listed++;
    SC_BUFFER(json);
    sc_buffer_printf(&json, "{\"table\":\"%s\",\"change\":\"%s\",\"key\":", table->name,
                     change_words[change]);
    add_key(&json, table, to ? to : from);
    sc_buffer_add_text(&json, ",\"cells\":[");
    add_cells(&json, table, from, to);
    sc_buffer_add_text(&json, "]}");
    return spool_add(table->comparison->spool, sc_buffer_span(&json), table->error);
}

static int order_of(const struct table *table, sqlite3_stmt *from, sqlite3_stmt *to)
{
    int equal = equal_columns(from, to, table->key_length);
    return equal == table->key_length ? 0 : cell_compare(cell_of(from, equal), cell_of(to, equal));
}

static bool merge(struct table *table)
{
    g_autoptr(sqlite3_stmt) from = sorted_rows(table, FROM, 0);
    g_autoptr(sqlite3_stmt) to = sorted_rows(table, TO, 0);
    bool has_from = next_row(table, from), has_to = next_row(table, to);
    while ((has_from || has_to) && is_sound(table)) {
        int order = has_from && has_to ? order_of(table, from, to) : has_to - has_from;
        if (!note(table, order <= 0 ? from : NULL, order >= 0 ? to : NULL))
            return false;
        if (order <= 0)
            has_from = next_row(table, from);
        if (order >= 0)
            has_to = next_row(table, to);
    }
    return is_sound(table);
}

static void summarise(const struct table *table, cJSON *summary)
{
    cJSON *key = cJSON_AddArrayToObject(summary, "key");
    for (int i = 0; i < table->key_length; i++)
        cJSON_AddItemToArray(key, cJSON_CreateString(column_at(table, i)->name));
    for (int change = 0; change < CHANGES; change++)
        sc_add_integer(summary, change_words[change], table->counts[change]);
    sc_add_integer(summary, "listed", table->listed);
}

bool compare_table(const struct comparison *comparison, const char *name, struct sc_span key,
                   cJSON *summary, struct sc_error *error)
{
    SC_ARENA(arena);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    struct table table = {comparison, name, &arena, error, .columns = columns};
    bool is_named = key.text != NULL;
    if (!find_columns(&table, TO, cJSON_AddArrayToObject(summary, "columns_added")) ||
        !find_columns(&table, FROM, cJSON_AddArrayToObject(summary, "columns_removed")) ||
        !find_roles(&table, FROM) || !find_roles(&table, TO) || !arrange_columns(&table, key) ||
        !sort_side(&table, FROM) || !sort_side(&table, TO) || !fit_key(&table, FROM, is_named) ||
        !fit_key(&table, TO, is_named) || !merge(&table))
        return sc_fail_within(error, "table %s", name);
    summarise(&table, summary);
    return true;
}
