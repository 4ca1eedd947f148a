#include "reporting/render/plot.h"

#include "reporting/render/wording.h"

#define refuse(plot, ...) ((plot)->fault = sc_arena_printf(&(plot)->arena, __VA_ARGS__))

static const struct doc_column *find_column(struct plot *plot, const char *name)
{
    int index = table_column_index(plot->table, name);
    if (index < 0)
        refuse(plot, "the table has no column \"%s\"", name);
    return index < 0 ? NULL : &plot->table->columns[index];
}

static struct series *add_series(struct plot *plot, const char *name,
                                 const struct doc_column *column)
{
    struct series *series = &plot->series[plot->series_count++];
    *series = (struct series){name, column, g_array_new(false, false, sizeof(double))};
    return series;
}

static struct plot *plot_new(const struct doc_table *table, const struct chart_look *look)
{
    struct plot *plot = g_new(struct plot, 1);
    *plot = (struct plot){
        .look = look,
        .table = table,
        .positions = g_array_new(false, false, sizeof(struct cell)),
        .position_of = g_hash_table_new(g_str_hash, g_str_equal),
    };
    plot->x = find_column(plot, look->x);
    plot->by = look->by ? find_column(plot, look->by) : NULL;
    if (look->type == CHART_HISTOGRAM && plot->x)
        add_series(plot, plot->x->label, plot->x);
    for (size_t i = 0; i < look->y_count; i++) {
        const struct doc_column *y = find_column(plot, look->y[i]);
        if (y)
            add_series(plot, look->by ? NULL : y->label, y);
    }
    if (table->row_count > PLOT_ROWS_MAX)
        refuse(plot, "the table has more than %s",
               count_in_words(PLOT_ROWS_MAX, "row", &plot->arena));
    return plot;
}

void plot_free(struct plot *plot)
{
    for (size_t i = 0; i < plot->series_count; i++)
        g_array_unref(plot->series[i].values);
    g_array_unref(plot->positions);
    g_hash_table_unref(plot->position_of);
    sc_arena_release(&plot->arena);
    g_free(plot);
}

static struct cell cell_of(const struct plot *plot, const struct cell *row,
                           const struct doc_column *column)
{
    return row[column - plot->table->columns];
}

static void set_value(struct plot *plot, struct series *series, size_t position,
                      const struct cell *row)
{
    struct cell cell = cell_of(plot, row, series->column);
    double value = cell.kind == SC_JSON_NUMBER ? g_ascii_strtod(cell.text, NULL) : NAN;
    if (cell.kind == SC_JSON_STRING)
        refuse(plot, "the column \"%s\" holds text", series->column->name);
    else if (fabs(value) > PLOT_VALUE_MAX)
        refuse(plot, "the column \"%s\" holds %s, which is too large", series->column->name,
               cell.text);
    for (double none = PLOT_NO_ROW; series->values->len <= position;)
        g_array_append_val(series->values, none);
    g_array_index(series->values, double, position) = value;
}

/* A line through several values of one date would be a saw, and no trend. */
static bool is_line_over_dates(const struct plot *plot)
{
    return plot->look->type == CHART_LINE && profile_is_dates(&plot->x->profile);
}

static size_t position_for(struct plot *plot, struct cell x)
{
    void *known;
    if (g_hash_table_lookup_extended(plot->position_of, x.text, NULL, &known))
        return GPOINTER_TO_SIZE(known);
    char *text = sc_arena_copy(&plot->arena, sc_span_of(x.text));
    x.text = text;
    size_t position = plot->positions->len;
    g_array_append_val(plot->positions, x);
    if (plot->by || (is_line_over_dates(plot) && x.kind != SC_JSON_NULL))
        g_hash_table_insert(plot->position_of, text, GSIZE_TO_POINTER(position));
    return position;
}

/* The first series is there from the start, and waits for its name. NULL if there are too many. */
static struct series *series_for(struct plot *plot, const char *name)
{
    for (struct series *known = plot->series; known < plot->series + plot->series_count; known++) {
        if (!known->name)
            known->name = sc_arena_copy(&plot->arena, sc_span_of(name));
        if (strcmp(known->name, name) == 0)
            return known;
    }
    if (plot->series_count < CHART_SERIES_MAX)
        return add_series(plot, sc_arena_copy(&plot->arena, sc_span_of(name)),
                          plot->series[0].column);
    refuse(plot, "the column \"%s\" has more than %d values", plot->by->name, CHART_SERIES_MAX);
    return NULL;
}

static void add_to_own_series(struct plot *plot, size_t position, const struct cell *row)
{
    struct series *series = series_for(plot, cell_of(plot, row, plot->by).text);
    if (series && plot_value(plot, (size_t)(series - plot->series), position) != PLOT_NO_ROW)
        refuse(plot, "two rows have \"%s\" for %s and \"%s\" for %s", plot_x(plot, position).text,
               plot->x->name, series->name, plot->by->name);
    else if (series)
        set_value(plot, series, position, row);
}

static bool add_row(void *context, const struct cell *row, struct sc_error *error G_GNUC_UNUSED)
{
    struct plot *plot = context;
    if (plot->fault)
        return true;
    size_t position = plot->look->type == CHART_HISTOGRAM
                          ? plot->series[0].values->len
                          : position_for(plot, cell_of(plot, row, plot->x));
    if (plot->by)
        add_to_own_series(plot, position, row);
    else if (position < plot->series[0].values->len)
        refuse(plot, "two rows have \"%s\" for %s; group them in the query, or part them with `by`",
               plot_x(plot, position).text, plot->x->name);
    for (size_t i = 0; !plot->by && i < plot->series_count; i++)
        set_value(plot, &plot->series[i], position, row);
    return true;
}

static int earlier_first(const void *a, const void *b, void *plot)
{
    return strcmp(plot_x(plot, *(const size_t *)a).text, plot_x(plot, *(const size_t *)b).text);
}

/* Time runs from left to right, whatever the order of the rows. */
static void sort_by_date(struct plot *plot)
{
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < plot->positions->len; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, earlier_first, plot);
    for (size_t series = 0; series < plot->series_count; series++) {
        GArray *values = g_array_new(false, false, sizeof(double));
        for (size_t i = 0; i < order->len; i++) {
            double value = plot_value(plot, series, g_array_index(order, size_t, i));
            g_array_append_val(values, value);
        }
        g_array_unref(plot->series[series].values);
        plot->series[series].values = values;
    }
    g_autoptr(GArray) unordered = g_array_copy(plot->positions);
    for (size_t i = 0; i < order->len; i++)
        g_array_index(plot->positions, struct cell, i) =
            g_array_index(unordered, struct cell, g_array_index(order, size_t, i));
}

struct plot *plot_gather(const struct document *document, const struct doc_table *table,
                         const struct chart_look *look, struct sc_error *error)
{
    g_autoptr(plot_t) plot = plot_new(table, look);
    if (!plot->fault &&
        !document_read_cells(document, table, table->row_count, add_row, plot, error))
        return NULL;
    if (!plot->fault && look->type == CHART_BAR && profile_is_dates(&plot->x->profile))
        sort_by_date(plot);
    return g_steal_pointer(&plot);
}
