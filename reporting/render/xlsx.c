/* The whole report as a workbook: a sheet about it, and then one for each table. */
#include <float.h>
#include <math.h>

#include "proto/times.h"
#include "reporting/render/book.h"
#include "reporting/render/provenance.h"
#include "reporting/render/wording.h"
#include "reporting/render/writers.h"

#define DATE_PATTERN "yyyy-mm-dd"

/* Excel counts days from here, but takes 1900 for a leap year, so earlier dates stay text. */
#define DAY_ZERO "1899-12-30"
#define FIRST_DATE "1900-03-01"

enum {
    DATA_ROWS_MAX = SHEET_ROWS_MAX - 3, /* beside the header, and a total after a blank row */
    WIDTH_MIN = 9,
    WIDTH_MAX = 60,
    WIDTH_MARGIN = 3,
    WRAPPED_WIDTH = 50, /* what a line of the widest column holds, when it breaks between words */
    ABOUT_WIDTH = 100,
    ROW_POINTS_MAX = 409,
    HUGE_CELLS = 20000000, /* with more, a sheet could pass a plain zip file's 4 GiB */
};

/* In full, such a number would fill any column with ###. */
static const double vast_from = 1e21;

struct sheets {
    struct book *book;
    const struct doc_table *table;
    struct spot spot; /* of the last row written */
    int64_t rows_left;
    GString *names; /* of the sheets that the table has taken */
};

/* A pattern with an exponent cannot scale. */
static struct digits pattern_of(const struct style *style, const char *number)
{
    struct digits pattern = {"0.000E+00"};
    bool is_vast = fabs(g_ascii_strtod(number, NULL)) >= vast_from;
    if (style->scale != SCALE_UNITS || !(style->is_minute || is_vast)) {
        struct digits zero =
            digits_rounded("0", (struct digits_style){.decimals = style_decimals(style, number)});
        g_snprintf(pattern.text, sizeof pattern.text, "%s%s%.*s%s",
                   style->digits.thousands ? "#,##" : "", zero.text, (int)style->scale, ",,,",
                   style->notation == NOTATION_PERCENT ? "%" : "");
    }
    return pattern;
}

static bool is_right_aligned(const struct doc_column *column)
{
    return profile_is_numbers(&column->profile) || profile_is_dates(&column->profile);
}

/* Text that is not wrapped runs into the row above, or is hidden by the next cell. */
static bool needs_wrapping(const char *text)
{
    return strchr(text, '\n') || text_width(text) > WIDTH_MAX - WIDTH_MARGIN;
}

static enum emphasis emphasis_of_text(const struct doc_column *column, const char *text)
{
    if (needs_wrapping(text))
        return WRAPPED;
    return *text && is_right_aligned(column) ? RIGHT : BODY;
}

/* In points. A row does not grow by itself in every program. */
static double height_for(const char *text, long width)
{
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);
    long lines = 0;
    for (char **paragraph = paragraphs; *paragraph; paragraph++)
        lines += 1 + text_width(*paragraph) / width;
    return CLAMP(LXW_DEF_ROW_HEIGHT * (double)lines, LXW_DEF_ROW_HEIGHT, ROW_POINTS_MAX);
}

static const char *heading_of(const struct doc_column *column, struct sc_arena *arena)
{
    const char *unit = style_unit(column->look, arena);
    return *unit ? sc_arena_printf(arena, "%s (%s)", column->label, unit) : column->label;
}

static void begin_sheet(struct sheets *sheets)
{
    const struct doc_table *table = sheets->table;
    lxw_worksheet *sheet = book_add_sheet(sheets->book, table->title);
    sheets->spot = (struct spot){.sheet = sheet};
    if (!sheet)
        return;
    g_string_append_printf(sheets->names, "%s%s", sheets->names->len > 0 ? ", " : "", sheet->name);
    SC_ARENA(arena);
    for (lxw_col_t i = 0; i < table->column_count; i++) {
        const struct doc_column *column = &table->columns[i];
        const char *heading = heading_of(column, &arena);
        long width = MAX(style_width(&column->style, &column->profile) + WIDTH_MARGIN,
                         text_width(heading) + 5);
        worksheet_set_column(sheet, i, i, (double)CLAMP(width, WIDTH_MIN, WIDTH_MAX), NULL);
        bool right = is_right_aligned(column);
        book_put_text(sheets->book, (struct spot){sheet, 0, i, right ? HEADING_RIGHT : HEADING},
                      heading);
    }
    worksheet_freeze_panes(sheet, 1, 0);
    worksheet_autofilter(sheet, 0, 0, (lxw_row_t)MIN(sheets->rows_left, DATA_ROWS_MAX),
                         (lxw_col_t)(table->column_count - 1));
    worksheet_set_header(sheet, "&L&A&R&P"); /* in print, the sheet's name and the page */
    worksheet_repeat_rows(sheet, 0, 0);
    worksheet_set_landscape(sheet);
    worksheet_fit_to_pages(sheet, 1, 0);
}

/* Excel keeps 15 digits, and would silently change an id that has more. */
static bool is_long_integer(const char *number)
{
    const char *digits = number + (*number == '-');
    return strlen(digits) > DBL_DIG && digits[strspn(digits, G_CSET_DIGITS)] == '\0';
}

static void fit_row(const struct sheets *sheets, const struct cell *cells, lxw_row_t row)
{
    double height = LXW_DEF_ROW_HEIGHT;
    for (size_t i = 0; i < sheets->table->column_count; i++) {
        if (cells[i].kind == SC_JSON_STRING && needs_wrapping(cells[i].text)) {
            double own = height_for(cells[i].text, WRAPPED_WIDTH);
            height = MAX(height, own);
        }
    }
    if (sheets->spot.sheet && height > LXW_DEF_ROW_HEIGHT)
        worksheet_set_row(sheets->spot.sheet, row, height, NULL);
}

static void put_cells(struct sheets *sheets, const struct cell *cells, enum emphasis emphasis)
{
    struct spot spot = {sheets->spot.sheet, ++sheets->spot.row, 0, emphasis};
    for (; spot.column < sheets->table->column_count; spot.column++) {
        const struct doc_column *column = &sheets->table->columns[spot.column];
        struct cell cell = cells[spot.column];
        if (cell.kind == SC_JSON_NUMBER && !is_long_integer(cell.text)) {
            book_put_number(sheets->book, spot, g_ascii_strtod(cell.text, NULL),
                            pattern_of(&column->style, cell.text).text);
        } else if (emphasis == BODY && profile_is_dates(&column->profile) &&
                   strcmp(cell.text, FIRST_DATE) >= 0) {
            book_put_number(sheets->book, spot, day_number(cell.text) - day_number(DAY_ZERO),
                            DATE_PATTERN);
        } else {
            struct spot own = spot;
            own.emphasis = emphasis == BODY ? emphasis_of_text(column, cell.text) : emphasis;
            book_put_text(sheets->book, own, cell.text);
        }
    }
}

static bool put_row(void *context, const struct cell *cells, struct sc_error *error G_GNUC_UNUSED)
{
    struct sheets *sheets = context;
    if (sheets->spot.row == DATA_ROWS_MAX)
        begin_sheet(sheets);
    fit_row(sheets, cells, sheets->spot.row + 1);
    put_cells(sheets, cells, BODY);
    sheets->rows_left--;
    return true;
}

/* Gives a line on where the table is, or NULL on failure. */
static const char *put_table(struct book *book, struct document *document,
                             const struct doc_table *table, struct sc_error *error)
{
    struct sc_arena *arena = &document->arena;
    g_autoptr(GString) names = g_string_new(NULL);
    struct sheets sheets = {book, table, .rows_left = table->row_count, .names = names};
    begin_sheet(&sheets);
    if (!document_read_cells(document, table, table->row_count, put_row, &sheets, error))
        return NULL;
    if (table_has_total(table)) {
        sheets.spot.row++; /* or sorting would take the total for a row */
        put_cells(&sheets, table_totals(table, arena), TOTAL);
    }
    const char *description = table->look->description;
    return sc_arena_printf(arena, "%s on the sheet%s %s%s%s",
                           count_in_words(table->row_count, "row", arena),
                           table->row_count > DATA_ROWS_MAX ? "s" : "", names->str,
                           description ? ". " : "", description ? description : "");
}

/* ---- The sheet about the report ---- */

static void put_line(struct book *book, struct spot *line, const char *label, const char *text,
                     enum emphasis emphasis)
{
    if (line->sheet)
        worksheet_set_row(line->sheet, line->row, height_for(text, ABOUT_WIDTH), NULL);
    book_put_text(book, (struct spot){line->sheet, line->row, 0, LABEL}, label);
    book_put_text(book, (struct spot){line->sheet, line->row++, 1, emphasis}, text);
}

static struct spot begin_about(struct book *book, struct document *document)
{
    struct spot line = {book_add_sheet(book, "About"), .emphasis = TITLE};
    if (line.sheet) {
        worksheet_set_column(line.sheet, 0, 0, 26, NULL);
        worksheet_set_column(line.sheet, 1, 1, ABOUT_WIDTH, NULL);
        worksheet_gridlines(line.sheet, LXW_HIDE_ALL_GRIDLINES);
        worksheet_set_landscape(line.sheet);
        worksheet_fit_to_pages(line.sheet, 1, 0);
    }
    book_put_text(book, line, document->title);
    line.row += 2;
    const char *as_of = document_text(document, document->parts.instance, "/as_of");
    put_line(book, &line, "As of", date_in_words(as_of, &document->arena), WRAPPED);
    if (document->presentation.description)
        put_line(book, &line, "Description", document->presentation.description, WRAPPED);
    g_autoptr(GPtrArray) cautions = document_cautions(document);
    for (unsigned i = 0; i < cautions->len; i++)
        put_line(book, &line, "Warning", cautions->pdata[i], CAUTION);
    line.row++;
    return line;
}

static void end_about(struct book *book, struct document *document, struct spot line)
{
    g_autoptr(GArray) facts = document_facts(document);
    line.row++;
    for (unsigned i = 0; i < facts->len; i++) {
        struct fact fact = g_array_index(facts, struct fact, i);
        put_line(book, &line, fact.label, fact.text, WRAPPED);
        if (*fact.digest)
            put_line(book, &line, "", sc_arena_printf(&document->arena, "SHA-256 %s", fact.digest),
                     WRAPPED);
    }
}

static bool is_huge(const struct document *document)
{
    double size = 0;
    for (const struct doc_table *table = document->tables;
         table < document->tables + document->table_count; table++)
        size += (double)table->row_count * (double)table->column_count;
    return size > HUGE_CELLS;
}

bool write_xlsx(struct document *document, const char *path, struct sc_error *error)
{
    /* With the instance's time and not the clock's, the same results give the same bytes. */
    int64_t ended_ns;
    if (!sc_instant_parse(document_text(document, document->parts.instance, "/ended_at"),
                          &ended_ns))
        ended_ns = 0;
    g_autoptr(book_t) book = book_new(path, document->title, ended_ns, is_huge(document));
    struct spot about = begin_about(book, document);
    for (unsigned i = 0; i < document->shown->len; i++) {
        struct doc_table *table = document->shown->pdata[i];
        const char *whereabouts = document_survey(document, table, error)
                                      ? put_table(book, document, table, error)
                                      : NULL;
        if (!whereabouts)
            return false;
        put_line(book, &about, table->name, whereabouts, WRAPPED);
    }
    end_about(book, document, about);
    return book_finish(book, error);
}
