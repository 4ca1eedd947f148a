/* The whole report as one page, which needs no script and nothing from outside. */
#include "reporting/render/chart.h"
#include "reporting/render/markup.h"
#include "reporting/render/provenance.h"
#include "reporting/render/wording.h"
#include "reporting/render/writers.h"

enum {
    CONTENTS_FROM_TABLES = 4,
    ROWS_SEEN_AT_ONCE = 20,

    /* In characters. */
    UNWRAPPED_MAX = 14,
    SHORT_TEXT_MAX = 60,
    WRAPPED_WIDTH = 24,
    BROAD_FROM = 60,
    PORTRAIT_WIDTH = 92,
    LANDSCAPE_WIDTH = 128,
};

struct shown {
    const char *classes, *text;
};

static bool is_right_aligned(const struct doc_column *column)
{
    return column->profile.numbers > column->profile.texts &&
           column->style.notation != NOTATION_PLAIN;
}

static struct shown show(const struct doc_column *column, struct cell cell, struct digits *storage)
{
    bool right = is_right_aligned(column);
    if (cell.kind == SC_JSON_NULL)
        return (struct shown){right ? "right absent" : "absent", "–"};
    if (cell.kind == SC_JSON_STRING && column->profile.widest_text > UNWRAPPED_MAX)
        return (struct shown){column->profile.widest_text > SHORT_TEXT_MAX ? "wraps long" : "wraps",
                              cell.text};
    if (cell.kind == SC_JSON_STRING)
        return (struct shown){right ? "right" : "", cell.text};
    *storage = style_number(&column->style, cell.text);
    return (struct shown){!right                  ? ""
                          : *storage->text == '-' ? "right negative"
                                                  : "right",
                          storage->text};
}

struct rows {
    struct sink *sink;
    const struct doc_table *table;
};

static bool put_row(void *context, const struct cell *cells, struct sc_error *error)
{
    const struct rows *rows = context;
    put(rows->sink->text, "row");
    for (size_t i = 0; i < rows->table->column_count; i++) {
        struct digits storage;
        struct shown shown = show(&rows->table->columns[i], cells[i], &storage);
        put(rows->sink->text, "cell", shown.classes, shown.text);
    }
    put(rows->sink->text, "row-end");
    return sink_pass(rows->sink, error);
}

static bool put_figures(void *context, const struct cell *cells, struct sc_error *error)
{
    const struct rows *rows = context;
    SC_ARENA(arena);
    put(rows->sink->text, "figures");
    for (size_t i = 0; i < rows->table->column_count; i++) {
        const struct doc_column *column = &rows->table->columns[i];
        struct digits storage;
        struct shown shown = show(column, cells[i], &storage);
        put(rows->sink->text, "figure", column->label, shown.classes, shown.text,
            style_unit(column->look, &arena));
    }
    put(rows->sink->text, "figures-end");
    return sink_pass(rows->sink, error);
}

static long longest_word(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    long longest = 0;
    for (char **word = words; *word; word++)
        longest = MAX(longest, g_utf8_strlen(*word, -1));
    return longest;
}

/* An estimate, in characters: paper cannot scroll, so a wide table is turned and shrunk. */
static long table_width(const struct doc_table *table)
{
    SC_ARENA(arena);
    long sum = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct doc_column *column = &table->columns[i];
        long values = style_width(&column->style, &column->profile);
        long label = longest_word(column->label);
        long unit = g_utf8_strlen(style_unit(column->look, &arena), -1);
        sum += 2 + MAX(MIN(values, WRAPPED_WIDTH), MAX(label, unit));
    }
    return sum;
}

static void put_headings(GString *page, const struct doc_table *table)
{
    SC_ARENA(arena);
    put(page, "table", AT(CLAMP((double)LANDSCAPE_WIDTH / (double)table_width(table), 0.1, 1)));
    for (size_t i = 0; i < table->column_count; i++) {
        const struct doc_column *column = &table->columns[i];
        const char *unit = style_unit(column->look, &arena);
        put(page, *unit ? "heading-with-unit" : "heading", is_right_aligned(column) ? "right" : "",
            column->name, column->label, unit);
    }
    put(page, "body");
}

static bool put_table(struct document *document, struct rows *rows, struct sc_error *error)
{
    const struct doc_table *table = rows->table;
    GString *page = rows->sink->text;
    int64_t count = MIN(table->row_count, table->look->page_rows);
    put_headings(page, table);
    if (!document_read_cells(document, table, count, put_row, rows, error))
        return false;
    if (table_has_total(table)) {
        put(page, "total");
        if (!put_row(rows, table_totals(table, &document->arena), error))
            return false;
    }
    put(page, "table-end");
    const char *all = count_in_words(table->row_count, "row", &document->arena);
    if (count < table->row_count)
        put(page, "rows-cut", count_in_words(count, NULL, &document->arena), all);
    else if (count > ROWS_SEEN_AT_ONCE)
        put(page, "row-count", all);
    return true;
}

/* One at a time, since each holds its points. */
static bool put_charts(const struct document *document, const struct doc_table *table,
                       GString *page, struct sc_error *error)
{
    for (size_t i = 0; i < table->look->chart_count; i++) {
        g_autoptr(plot_t) plot = plot_gather(document, table, &table->look->charts[i], error);
        if (!plot)
            return false;
        put_chart(page, plot);
    }
    return true;
}

static bool put_section(struct document *document, const struct doc_table *table, struct sink *sink,
                        struct sc_error *error)
{
    GString *page = sink->text;
    bool as_figures = table->look->as_figures && table->row_count == 1;
    bool as_table = !as_figures && table->row_count > 0 && table->look->page_rows > 0;
    long width = as_table ? table_width(table) : 0;
    const char *shape = width > PORTRAIT_WIDTH ? "wide" : width >= BROAD_FROM ? "broad" : "";
    put(page, "section", table->name, shape, table->title);
    if (table->look->description)
        put(page, "description", table->look->description);
    if (table->row_count == 0)
        put(page, "no-rows");
    else if (!put_charts(document, table, page, error))
        return false;
    struct rows rows = {sink, table};
    if ((as_figures && !document_read_cells(document, table, 1, put_figures, &rows, error)) ||
        (as_table && !put_table(document, &rows, error)))
        return false;
    put(page, "section-end");
    return true;
}

static void put_masthead(GString *page, struct document *document)
{
    const char *as_of = document_text(document, document->parts.instance, "/as_of");
    const char *day = date_in_words(as_of, &document->arena);
    put(page, "head", document->title, day);
    put_style_sheet(page);
    put(page, "masthead", document->title, as_of, day);
    if (document->presentation.description)
        put(page, "description", document->presentation.description);
    put(page, "masthead-end");
}

static void put_warnings(GString *page, struct document *document)
{
    g_autoptr(GPtrArray) cautions = document_cautions(document);
    if (cautions->len == 0)
        return;
    put(page, "warnings");
    for (unsigned i = 0; i < cautions->len; i++)
        put(page, "warning", cautions->pdata[i]);
    put(page, "warnings-end");
}

/* What is declared with no rows and no chart is working that the page does without. */
static GPtrArray *tables_on_page(const struct document *document)
{
    GPtrArray *tables = g_ptr_array_new();
    for (unsigned i = 0; i < document->shown->len; i++) {
        struct doc_table *table = document->shown->pdata[i];
        if (table->look->page_rows > 0 || table->look->chart_count > 0 || table->look->as_figures)
            g_ptr_array_add(tables, table);
    }
    return tables;
}

static void put_contents(GString *page, const GPtrArray *tables)
{
    put(page, "contents");
    for (unsigned i = 0; i < tables->len; i++) {
        const struct doc_table *table = tables->pdata[i];
        put(page, "contents-item", table->name, table->title);
    }
    put(page, "contents-end");
}

static void put_foot(GString *page, struct document *document)
{
    g_autoptr(GArray) facts = document_facts(document);
    put(page, "foot");
    for (unsigned i = 0; i < facts->len; i++) {
        struct fact fact = g_array_index(facts, struct fact, i);
        put(page, *fact.digest ? "fact-with-digest" : "fact", fact.label, fact.text, fact.digest);
    }
    put(page, "foot-end");
}

bool write_html(struct document *document, struct sink *sink, struct sc_error *error)
{
    g_autoptr(GPtrArray) tables = tables_on_page(document);
    put_masthead(sink->text, document);
    put_warnings(sink->text, document);
    if (tables->len >= CONTENTS_FROM_TABLES)
        put_contents(sink->text, tables);
    if (document->table_count == 0)
        put(sink->text, "no-tables");
    for (unsigned i = 0; i < tables->len; i++) {
        if (!document_survey(document, tables->pdata[i], error) ||
            !put_section(document, tables->pdata[i], sink, error))
            return false;
    }
    put_foot(sink->text, document);
    return true;
}
