#include "reporting/sources/figures.h"

#include "reporting/sources/spelling.h"

/* By so many more words than numbers, a column is one of names. */
enum { WORDS_AHEAD_MAX = 1000 };

struct origin {
    char *table, *column;
};

struct probe {
    const struct source *source;
    const struct header *header;
    sqlite3 *db;
    struct sandbox *sandbox;
    GArray *read; /* the origins that the query names */
    bool replaces;
    GArray *worked_out; /* positions in the result of numbers that are no table's column */
};

static void origin_clear(void *element)
{
    struct origin *origin = element;
    g_free(origin->table);
    g_free(origin->column);
}

static bool is_origin(void *context, const char *table, const char *column)
{
    const struct origin *origin = context;
    return g_strcmp0(origin->table, table) == 0 && g_strcmp0(origin->column, column) == 0;
}

static bool note_name(void *context, const char *table, const char *name)
{
    struct probe *probe = context;
    probe->replaces |= !table && g_ascii_strcasecmp(name, "replace") == 0;
    for (guint i = 0; i < probe->read->len; i++) {
        if (is_origin(&g_array_index(probe->read, struct origin, i), table, name))
            return false;
    }
    if (table && name[0])
        g_array_append_vals(probe->read, &(struct origin){g_strdup(table), g_strdup(name)}, 1);
    return false;
}

static enum column_type type_at(const struct probe *probe, size_t index)
{
    const struct source *source = probe->source;
    return index < source->column_count ? source->columns[index].type : source->unpivot->value.type;
}

static void find_worked_out(struct probe *probe, sqlite3_stmt *select)
{
    for (size_t i = 0; i < probe->header->position_count; i++) {
        int position = (int)probe->header->positions[i];
        if (type_at(probe, i) == COLUMN_NUMBER && !sqlite3_column_origin_name(select, position))
            g_array_append_val(probe->worked_out, position);
    }
}

/* Such as a scenario named +10%, by which the query groups. */
static bool is_declared_text(const struct probe *probe, sqlite3_stmt *select, struct origin *origin)
{
    for (size_t i = 0; i < probe->header->position_count; i++) {
        int position = (int)probe->header->positions[i];
        if (type_at(probe, i) == COLUMN_TEXT &&
            is_origin(origin, sqlite3_column_table_name(select, position),
                      sqlite3_column_origin_name(select, position)))
            return true;
    }
    return false;
}

/* Of a column that is mostly numbers, sets *misread to one that SQLite does not take for a number.
 * What is no table's column has none: a view's tables are looked at in their own right. */
static bool find_misread(const struct probe *probe, const struct origin *origin, char **misread,
                         struct sc_error *error)
{
    if (sqlite3_table_column_metadata(probe->db, NULL, origin->table, origin->column, NULL, NULL,
                                      NULL, NULL, NULL) != SQLITE_OK)
        return true;
    g_autoptr(sqlite3_stmt) values = tables_prepare(
        probe->db, error, "SELECT \"%w\", \"%w\" = CAST(\"%w\" AS NUMERIC) FROM \"%w\"",
        origin->column, origin->column, origin->column, origin->table);
    if (!values)
        return false;
    g_autofree char *found = NULL;
    int64_t words_ahead = 0;
    while (words_ahead < WORDS_AHEAD_MAX && sandbox_next(probe->sandbox, values, error)) {
        if (sqlite3_column_int(values, 1)) {
            words_ahead--;
            continue;
        }
        const char *text = (const char *)sqlite3_column_text(values, 0);
        struct reading reading =
            read_number(cell_trim(sc_span_of(text ? text : "")), DECIMAL_UNSTATED);
        if (!reading.none)
            words_ahead += reading.ways == NO_WAY ? 1 : -1;
        if (reading.ways != NO_WAY && !found)
            found = g_strdup(text);
    }
    if (words_ahead <= 0)
        *misread = g_steal_pointer(&found);
    return error->code == SC_CODE_NONE;
}

/* Sums up the numbers that the query works out, in whatever order, with `blank` read as NULL. */
static bool fingerprint(const struct probe *probe, struct origin *blank, uint64_t *print,
                        struct sc_error *error)
{
    sandbox_watch(probe->sandbox, blank ? is_origin : NULL, blank);
    g_autoptr(sqlite3_stmt) select =
        sandbox_prepare_as_written(probe->sandbox, probe->source->query, error);
    *print = 0;
    while (select && sandbox_next(probe->sandbox, select, error)) {
        for (guint i = 0; i < probe->worked_out->len; i++) {
            int position = g_array_index(probe->worked_out, int, i);
            int type = sqlite3_column_type(select, position);
            if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
                *print += UINT64_C(1) + g_str_hash(sqlite3_column_text(select, position));
        }
    }
    sandbox_watch(probe->sandbox, NULL, NULL);
    return error->code == SC_CODE_NONE;
}

static bool check_origin(const struct probe *probe, struct origin *origin, struct sc_error *error)
{
    g_autofree char *misread = NULL;
    if (!find_misread(probe, origin, &misread, error))
        return false;
    uint64_t with, without;
    return !misread ||
           (fingerprint(probe, NULL, &with, error) && fingerprint(probe, origin, &without, error) &&
            (with == without ||
             sc_fail(error, SC_CODE_INVALID,
                     "its numbers depend on %.80s.%.80s, which holds text such as \"%.60s\" that "
                     "SQLite misreads in arithmetic; select that column as it is, declare it as a "
                     "number (or as text, if it is a label), and calculate in the report's "
                     "queries",
                     origin->table, origin->column, misread)));
}

bool figures_check(const struct source *source, const struct header *header, sqlite3 *db,
                   struct sandbox *sandbox, struct sc_error *error)
{
    g_autoptr(GArray) read = g_array_new(false, false, sizeof(struct origin));
    g_array_set_clear_func(read, origin_clear);
    g_autoptr(GArray) worked_out = g_array_new(false, false, sizeof(int));
    struct probe probe = {source, header, db, sandbox, read, .worked_out = worked_out};
    sandbox_watch(sandbox, note_name, &probe);
    g_autoptr(sqlite3_stmt) select = sandbox_prepare_as_written(sandbox, source->query, error);
    sandbox_watch(sandbox, NULL, NULL);
    if (!select)
        return false;
    find_worked_out(&probe, select);
    /* Whoever calls replace() has seen the marks, and is taking them out. */
    for (guint i = 0; i < read->len && worked_out->len > 0 && !probe.replaces; i++) {
        struct origin *origin = &g_array_index(read, struct origin, i);
        if (!is_declared_text(&probe, select, origin) && !check_origin(&probe, origin, error))
            return false;
    }
    return true;
}
