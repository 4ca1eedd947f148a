#include "reporting/render/presentation.h"

#include <glib.h>

#include "proto/utf8.h"

enum { LINE_CHARACTERS_MAX = 200, MISFITS_TOLD_MAX = 10, NAMES_TOLD_BYTES = 200 };

static const char *const notation_words[] = {"number", "percent", "plain"};
static const char *const scale_words[] = {"units", "thousands", "millions", "billions"};
static const char *const chart_type_words[] = {"bar", "line", "histogram"};
static const struct sc_vocabulary notations = SC_VOCABULARY(notation_words);
const struct sc_vocabulary scales = SC_VOCABULARY(scale_words);
const struct sc_vocabulary chart_types = SC_VOCABULARY(chart_type_words);

static const char *line_fault(const char *text)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (sc_is_control(g_utf8_get_char(at)))
            return "must be one line, with no control character";
    }
    return *text && g_utf8_strlen(text, -1) <= LINE_CHARACTERS_MAX
               ? NULL
               : "must be 1 to 200 characters long";
}

/* Enters the member that the walk is at. NULL after a fault. `seen` is of the names so far. */
static const char *enter_named(struct sc_reader *child, const struct sc_reader *parent,
                               const char *member, const struct sc_json_walk *walk,
                               sc_text_check *check, GHashTable *seen)
{
    const char *name = sc_reader_text_of(parent, member, walk->key, check);
    if (name && !g_hash_table_add(seen, g_ascii_strdown(name, -1)))
        sc_reader_refuse(parent, member, SC_CODE_INVALID, "names \"%s\" twice", name);
    if (!name || !sc_reader_ok(parent))
        return NULL;
    sc_reader_enter(child, parent, walk->value, "%s.%s", member, name);
    return name;
}

static struct sc_span read_or_empty(struct sc_reader *reader, const char *name,
                                    enum sc_json_kind kind)
{
    struct sc_span value = sc_read_value(reader, name, SC_OPTIONAL, kind);
    return value.text ? value : SC_LITERAL("[]");
}

static void read_column(struct sc_reader *reader, struct column_look *column)
{
    column->label = sc_read_text(reader, "label", SC_OPTIONAL, line_fault);
    column->unit = sc_read_text(reader, "unit", SC_OPTIONAL, line_fault);
    column->notation = sc_read_word(reader, "format", SC_OPTIONAL, &notations, UNDECLARED);
    column->decimals = (int)sc_read_integer(reader, "decimals", 0, DECIMALS_MAX, UNDECLARED);
    struct sc_span thousands = sc_read_value(reader, "thousands", SC_OPTIONAL, SC_JSON_BOOLEAN);
    column->thousands = thousands.text ? *thousands.text == 't' : UNDECLARED;
    column->scale = (enum scale)sc_read_word(reader, "scale", SC_OPTIONAL, &scales, SCALE_UNITS);
    column->total = sc_read_boolean(reader, "total", false);
    if (sc_reader_finish(reader) && column->scale != SCALE_UNITS &&
        column->notation > NOTATION_NUMBER)
        sc_reader_refuse(reader, "scale", SC_CODE_INVALID, "does not go with the format \"%s\"",
                         sc_word(&notations, column->notation));
}

static void read_columns(struct sc_reader *reader, struct table_look *table)
{
    struct sc_span columns = read_or_empty(reader, "columns", SC_JSON_OBJECT);
    table->columns = sc_arena_alloc(reader->arena, sc_json_count(columns) * sizeof *table->columns);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (struct sc_json_walk walk = sc_json_walk(columns); sc_json_next(&walk);) {
        struct sc_reader child;
        struct column_look *column = &table->columns[table->column_count++];
        column->name = enter_named(&child, reader, "columns", &walk, NULL, seen);
        if (column->name)
            read_column(&child, column);
    }
}

static void read_y(struct sc_reader *reader, struct chart_look *chart)
{
    struct sc_span y = sc_read_any(reader, "y");
    if (!y.text || sc_json_kind(y) == SC_JSON_NULL)
        return;
    if (sc_json_kind(y) != SC_JSON_ARRAY) {
        chart->y[chart->y_count++] = sc_reader_text_of(reader, "y", y, NULL);
    } else if (sc_json_count(y) > CHART_SERIES_MAX) {
        sc_reader_refuse(reader, "y", SC_CODE_TOO_LARGE, "must name at most %d columns",
                         CHART_SERIES_MAX);
    } else {
        for (struct sc_json_walk walk = sc_json_walk(y); sc_json_next(&walk);)
            chart->y[chart->y_count++] = sc_reader_text_of(reader, "y", walk.value, NULL);
    }
}

static void read_chart(struct sc_reader *reader, struct chart_look *chart)
{
    chart->type =
        (enum chart_type)sc_read_word(reader, "type", SC_REQUIRED, &chart_types, CHART_BAR);
    chart->title = sc_read_text(reader, "title", SC_OPTIONAL, line_fault);
    chart->x = sc_read_text(reader, "x", SC_REQUIRED, NULL);
    read_y(reader, chart);
    chart->by = sc_read_text(reader, "by", SC_OPTIONAL, NULL);
    chart->bins = (int)sc_read_integer(reader, "bins", 1, CHART_BINS_MAX, UNDECLARED);
    if (!sc_reader_finish(reader))
        return;
    if (chart->type == CHART_HISTOGRAM) {
        if (chart->y_count > 0 || chart->by)
            sc_reader_refuse(reader, chart->by ? "by" : "y", SC_CODE_INVALID,
                             "is not for a histogram, which counts the values of x");
    } else if (chart->bins != UNDECLARED) {
        sc_reader_refuse(reader, "bins", SC_CODE_INVALID, "is only for a histogram");
    } else if (chart->y_count == 0) {
        sc_reader_refuse(reader, "y", SC_CODE_INVALID, "must name the columns to draw");
    } else if (chart->by && chart->y_count > 1) {
        sc_reader_refuse(reader, "by", SC_CODE_INVALID, "needs y to be one column");
    }
}

static void read_charts(struct sc_reader *reader, struct table_look *table)
{
    struct sc_span charts = read_or_empty(reader, "charts", SC_JSON_ARRAY);
    if (sc_json_count(charts) > TABLE_CHARTS_MAX) {
        sc_reader_refuse(reader, "charts", SC_CODE_TOO_LARGE, "must be at most %d",
                         TABLE_CHARTS_MAX);
        return;
    }
    table->charts = sc_arena_alloc(reader->arena, sc_json_count(charts) * sizeof *table->charts);
    for (struct sc_json_walk walk = sc_json_walk(charts); sc_json_next(&walk);) {
        struct sc_reader child;
        sc_reader_enter(&child, reader, walk.value, "charts[%zu]", table->chart_count);
        read_chart(&child, &table->charts[table->chart_count++]);
    }
}

static void read_table(struct sc_reader *reader, struct table_look *table)
{
    table->title = sc_read_text(reader, "title", SC_OPTIONAL, line_fault);
    table->description = sc_read_text(reader, "description", SC_OPTIONAL, NULL);
    table->page_rows = sc_read_integer(reader, "rows", 0, PAGE_ROWS_MAX, PAGE_ROWS_DEFAULT);
    table->as_figures = sc_read_boolean(reader, "figures", false);
    read_columns(reader, table);
    read_charts(reader, table);
    sc_reader_finish(reader);
}

struct presentation presentation_read(struct sc_reader *definition)
{
    struct sc_reader reader;
    sc_reader_enter(&reader, definition,
                    sc_read_value(definition, "presentation", SC_OPTIONAL, SC_JSON_OBJECT),
                    "presentation");
    struct presentation whole = {0};
    whole.title = sc_read_text(&reader, "title", SC_OPTIONAL, line_fault);
    whole.description = sc_read_text(&reader, "description", SC_OPTIONAL, NULL);
    struct sc_span tables = read_or_empty(&reader, "tables", SC_JSON_OBJECT);
    whole.tables = sc_arena_alloc(reader.arena, sc_json_count(tables) * sizeof *whole.tables);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (struct sc_json_walk walk = sc_json_walk(tables); sc_json_next(&walk);) {
        struct sc_reader child;
        struct table_look *table = &whole.tables[whole.table_count++];
        table->name = enter_named(&child, &reader, "tables", &walk, sc_name_fault, seen);
        if (table->name)
            read_table(&child, table);
    }
    sc_reader_finish(&reader);
    return whole;
}

const struct table_look *table_look_of(const struct presentation *presentation, const char *name)
{
    static const struct table_look defaults = {.page_rows = PAGE_ROWS_DEFAULT};
    for (size_t i = 0; i < presentation->table_count; i++) {
        if (g_ascii_strcasecmp(presentation->tables[i].name, name) == 0)
            return &presentation->tables[i];
    }
    return &defaults;
}

const struct column_look *column_look_of(const struct table_look *table, const char *name)
{
    static const struct column_look defaults = {
        .notation = UNDECLARED, .decimals = UNDECLARED, .thousands = UNDECLARED};
    for (size_t i = 0; i < table->column_count; i++) {
        if (g_ascii_strcasecmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    }
    return &defaults;
}

/* ---- Against the results ---- */

/* Finds a name among strings, or the member `name` of objects. Otherwise notes the misfit. */
static struct sc_span find_or_note(GPtrArray *misfits, struct sc_span items, const char *name,
                                   const char *owner, const char *noun)
{
    if (!name || misfits->len >= MISFITS_TOLD_MAX)
        return SC_NO_SPAN;
    SC_ARENA(arena);
    g_autoptr(GString) others = g_string_new(NULL);
    for (struct sc_json_walk item = sc_json_walk(items); sc_json_next(&item);) {
        struct sc_span member = sc_json_member(item.value, "name");
        const char *other = sc_json_text(member.text ? member : item.value, &arena);
        if (other && g_ascii_strcasecmp(other, name) == 0)
            return item.value;
        if (others->len < NAMES_TOLD_BYTES)
            g_string_append_printf(others, "%s%s", others->len > 0 ? ", " : "", other);
        else if (!g_str_has_suffix(others->str, "…"))
            g_string_append(others, ", …");
    }
    g_autofree char *misfit = g_strdup_printf("%s has no %s \"%s\" (it has %s)", owner, noun, name,
                                              others->len > 0 ? others->str : "none");
    if (!g_ptr_array_find_with_equal_func(misfits, misfit, g_str_equal, NULL))
        g_ptr_array_add(misfits, g_steal_pointer(&misfit));
    return SC_NO_SPAN;
}

static void note_columns(GPtrArray *misfits, const struct table_look *table, struct sc_span columns)
{
    for (size_t i = 0; i < table->column_count; i++)
        find_or_note(misfits, columns, table->columns[i].name, table->name, "column");
    for (size_t i = 0; i < table->chart_count; i++) {
        const struct chart_look *chart = &table->charts[i];
        find_or_note(misfits, columns, chart->x, table->name, "column");
        find_or_note(misfits, columns, chart->by, table->name, "column");
        for (size_t y = 0; y < chart->y_count; y++)
            find_or_note(misfits, columns, chart->y[y], table->name, "column");
    }
}

char *presentation_misfit(const struct presentation *presentation, struct sc_span tables)
{
    g_autoptr(GPtrArray) misfits = g_ptr_array_new_null_terminated(0, g_free, true);
    for (size_t i = 0; i < presentation->table_count; i++) {
        const struct table_look *look = &presentation->tables[i];
        struct sc_span table = find_or_note(misfits, tables, look->name, "the report", "table");
        if (table.text)
            note_columns(misfits, look, sc_json_member(table, "columns"));
    }
    if (misfits->len == 0)
        return NULL;
    g_autofree char *list = g_strjoinv("; ", (char **)misfits->pdata);
    return g_strconcat("the presentation does not fit the results: ", list, NULL);
}
