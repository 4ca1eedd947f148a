#include "tools/ctl/table.h"

#include <glib.h>
#include <libsmartcols.h>

#include "tools/ctl/output.h"
#include "tools/ctl/tone.h"

typedef struct libscols_table scols_table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scols_table, scols_unref_table)

static const char *const colours[TONE_COUNT] = {
    [TONE_GOOD] = "green",     [TONE_WARNED] = "brown", [TONE_BAD] = "red",
    [TONE_UNDONE] = "magenta", [TONE_OPEN] = "cyan",
};

/* Fitting a table to the terminal would cut ids, which people copy. */
static scols_table *table_new(FILE *stream)
{
    scols_table *table = scols_new_table();
    scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(table, "  ");
    scols_table_enable_noencoding(table, true);
    scols_table_enable_colors(table, output_has_colour(stream));
    return table;
}

static void add_column(scols_table *table, const char *heading, int flags)
{
    g_autofree char *shown = printable(heading);
    struct libscols_column *column = scols_table_new_column(table, shown, 0, flags);
    scols_cell_set_color(scols_column_get_header(column), "bold");
}

static void set_cell(struct libscols_line *line, size_t index, const char *text,
                     enum column_style style)
{
    if (!*text)
        return;
    scols_line_refer_data(line, index, printable(text));
    if (style == STATUS)
        scols_cell_set_color(scols_line_get_cell(line, index), colours[tone_of(text)]);
}

/* libsmartcols pads a line whose last cells are empty. */
static char *text_of(scols_table *table)
{
    g_autofree char *padded = NULL;
    scols_print_table_to_string(table, &padded);
    g_auto(GStrv) lines = g_strsplit(padded ? padded : "", "\n", -1);
    GString *text = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        g_string_append_printf(text, "%s\n", g_strchomp(*line));
    return g_string_free(text, false);
}

static void print(scols_table *table)
{
    g_autofree char *text = text_of(table);
    print_prepared(text);
}

static void add_row(scols_table *table, const struct column *columns, struct sc_span row)
{
    SC_ARENA(arena);
    struct libscols_line *line = scols_table_new_line(table, NULL);
    for (size_t i = 0; columns[i].heading; i++) {
        const char *text = columns[i].format(sc_json_follow(row, columns[i].pointer), &arena);
        set_cell(line, i, text, columns[i].style);
        if (*text)
            scols_column_set_flags(scols_table_get_column(table, i),
                                   columns[i].style == RIGHT ? SCOLS_FL_RIGHT : 0);
    }
}

char *table_text(const struct column *columns, struct sc_span rows, size_t first, size_t count,
                 FILE *stream)
{
    g_autoptr(scols_table) table = table_new(stream);
    for (const struct column *column = columns; column->heading; column++)
        add_column(table, column->heading, SCOLS_FL_HIDDEN);
    size_t index = 0;
    for (struct sc_json_walk walk = sc_json_walk(rows); sc_json_next(&walk); index++) {
        if (index >= first && index - first < count)
            add_row(table, columns, walk.value);
    }
    return text_of(table);
}

void print_table(const struct column *columns, struct sc_span rows)
{
    g_autofree char *text = table_text(columns, rows, 0, SIZE_MAX, stdout);
    print_prepared(text);
}

void print_section(const struct column *columns, struct sc_span rows)
{
    if (sc_json_count(rows) > 0)
        say_nothing();
    print_table(columns, rows);
}

void print_fields(const struct column *columns, struct sc_span object)
{
    SC_ARENA(arena);
    g_autoptr(scols_table) table = table_new(stdout);
    scols_table_enable_noheadings(table, true);
    add_column(table, "heading", 0);
    add_column(table, "value", 0);
    for (; columns->heading; columns++) {
        const char *value = columns->format(sc_json_follow(object, columns->pointer), &arena);
        g_auto(GStrv) parts = g_strsplit(value, "\n", -1);
        for (char **part = parts; *part; part++) {
            struct libscols_line *line = scols_table_new_line(table, NULL);
            set_cell(line, 0, part == parts ? columns->heading : "", PLAIN);
            scols_cell_set_color(scols_line_get_cell(line, 0), "bold");
            set_cell(line, 1, *part, columns->style);
        }
    }
    print(table);
}

/* The characters from a number's point on. */
static int fraction_width(const char *number)
{
    return (int)strlen(strchrnul(number, '.'));
}

static void measure_fractions(struct sc_span row, int *widths, size_t count)
{
    SC_ARENA(arena);
    struct sc_json_walk cell = sc_json_walk(row);
    for (size_t i = 0; i < count && sc_json_next(&cell); i++) {
        int width = sc_json_kind(cell.value) == SC_JSON_NUMBER
                        ? fraction_width(as_number(cell.value, &arena))
                        : 0;
        widths[i] = MAX(widths[i], width);
    }
}

static void add_cells(scols_table *table, struct sc_span row, const int *fraction_widths)
{
    SC_ARENA(arena);
    struct libscols_line *line = scols_table_new_line(table, NULL);
    struct sc_json_walk cell = sc_json_walk(row);
    for (size_t i = 0; i < scols_table_get_ncols(table) && sc_json_next(&cell); i++) {
        const char *text = as_number(cell.value, &arena);
        if (sc_json_kind(cell.value) == SC_JSON_NUMBER) {
            text = sc_arena_printf(&arena, "%s%*s", text, fraction_widths[i] - fraction_width(text),
                                   "");
            scols_column_set_flags(scols_table_get_column(table, i), SCOLS_FL_RIGHT);
        }
        set_cell(line, i, text, PLAIN);
    }
}

void print_grid(struct sc_span names, struct sc_span rows)
{
    SC_ARENA(arena);
    g_autoptr(scols_table) table = table_new(stdout);
    for (struct sc_json_walk name = sc_json_walk(names); sc_json_next(&name);)
        add_column(table, as_text(name.value, &arena), 0);
    g_autofree int *fraction_widths = g_new0(int, scols_table_get_ncols(table));
    for (struct sc_json_walk row = sc_json_walk(rows); sc_json_next(&row);)
        measure_fractions(row.value, fraction_widths, scols_table_get_ncols(table));
    for (struct sc_json_walk row = sc_json_walk(rows); sc_json_next(&row);)
        add_cells(table, row.value, fraction_widths);
    print(table);
}
