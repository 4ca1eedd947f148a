#include "reporting/render/book.h"

#include <archive.h>
#include <errno.h>

#include "proto/times.h"
#include "proto/utf8.h"

#define LONG_TEXTS "Long texts"

/* Leaves room for the notice on a cell that is cut. */
enum { PART_CHARACTERS_MAX = CELL_CHARACTERS_MAX - 167 };
enum { ENDING_BYTES_MAX = 64 };
enum { NAVY = 0x1F4E8C, AMBER = 0xFFF7E3 };

struct book {
    const char *path;
    lxw_workbook *workbook;
    GHashTable *formats; /* by emphasis and pattern */
    GHashTable *names;   /* of the sheets, folded */
    GPtrArray *sheets;
    struct spot long_texts;
    GString *escaped;
    const char *fault;
};

static void check(struct book *book, lxw_error result)
{
    if (result != LXW_NO_ERROR && !book->fault)
        book->fault = lxw_strerror(result);
}

struct book *book_new(const char *path, const char *title, int64_t created_ns, bool is_huge)
{
    g_autofree char *folder = g_path_get_dirname(path), *own_title = g_strdup(title);
    lxw_workbook_options options = {
        .constant_memory = true, .tmpdir = folder, .use_zip64 = is_huge};
    struct book *book = g_new(struct book, 1);
    *book = (struct book){
        .path = path,
        .workbook = workbook_new_opt(path, &options),
        .formats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .sheets = g_ptr_array_new(),
        .escaped = g_string_new(NULL),
    };
    if (!book->workbook)
        g_error("out of memory");
    g_hash_table_add(book->names, g_strdup("history")); /* Excel keeps it for itself */
    lxw_doc_properties properties = {.title = own_title, .created = created_ns / SC_SECOND};
    check(book, workbook_set_properties(book->workbook, &properties));
    return book;
}

/* Whether the XML that the zip file is at ends by closing its root element. */
static bool part_is_whole(struct archive *zip)
{
    char chunk[16 * 1024];
    g_autofree char *ending = NULL;
    g_autoptr(GString) tail = g_string_new(NULL);
    la_ssize_t length;
    while ((length = archive_read_data(zip, chunk, sizeof chunk)) > 0) {
        g_string_erase(tail, 0, MAX((gssize)tail->len - ENDING_BYTES_MAX, 0));
        g_string_append_len(tail, chunk, length);
        const char *root = ending ? NULL : strstr(tail->str, "\n<");
        if (root)
            ending = g_strdup_printf("</%.*s>", (int)strcspn(root + 2, " >"), root + 2);
    }
    return length == 0 && ending && g_str_has_suffix(g_strchomp(tail->str), ending);
}

/* The library puts each part together in a file, and zips whatever has reached that. */
static bool parts_are_whole(const char *path)
{
    struct archive *zip = archive_read_new();
    archive_read_support_format_zip(zip);
    struct archive_entry *entry;
    int status = archive_read_open_filename(zip, path, BUFSIZ);
    while (status == ARCHIVE_OK && (status = archive_read_next_header(zip, &entry)) == ARCHIVE_OK)
        status = part_is_whole(zip) ? ARCHIVE_OK : ARCHIVE_FATAL;
    archive_read_free(zip);
    return status == ARCHIVE_EOF;
}

bool book_finish(struct book *book, struct sc_error *error)
{
    /* Rows wait in a file for each sheet, and the library does not look whether they got there. */
    for (unsigned i = 0; !book->fault && i < book->sheets->len; i++) {
        lxw_worksheet *sheet = book->sheets->pdata[i];
        lxw_worksheet_write_single_row(sheet);
        if (fflush(sheet->optimize_tmpfile) != 0 || ferror(sheet->optimize_tmpfile))
            book->fault = g_strerror(errno);
    }
    if (!book->fault)
        check(book, workbook_close(g_steal_pointer(&book->workbook)));
    if (!book->fault && !parts_are_whole(book->path))
        book->fault = "a part of it was cut short, as on a full disk";
    return !book->fault ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "cannot write the workbook: %s", book->fault);
}

void book_free(struct book *book)
{
    for (unsigned i = 0; book->workbook && i < book->sheets->len; i++)
        fclose(((lxw_worksheet *)book->sheets->pdata[i])->optimize_tmpfile);
    lxw_workbook_free(book->workbook);
    g_hash_table_unref(book->formats);
    g_hash_table_unref(book->names);
    g_ptr_array_unref(book->sheets);
    g_string_free(book->escaped, true);
    g_free(book);
}

/* ---- Text ---- */

/* A workbook spells a character as _xHHHH_, and so must spell such a spelling's underscore. */
static bool looks_like_escape(const char *text)
{
    return g_str_has_prefix(text, "_x") && strspn(text + 2, "0123456789abcdefABCDEF") == 4 &&
           text[6] == '_';
}

static bool needs_escape(const char *start, const char *at)
{
    gunichar character = g_utf8_get_char(at);
    /* The library takes "<r>…</r>" for markup of its own, and would write it as it is. */
    return (character < ' ' && character != '\n' && character != '\t') || character == 0xFFFE ||
           character == 0xFFFF || (*at == '_' && looks_like_escape(at)) ||
           (at == start && g_str_has_prefix(at, "<r>"));
}

/* Sets book->escaped to as much as fits, and gives the rest. Excel counts in UTF-16. */
static const char *escape_part(struct book *book, const char *text, size_t room)
{
    g_string_truncate(book->escaped, 0);
    const char *at = text;
    for (; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool escapes = needs_escape(text, at);
        size_t size = escapes ? strlen("_x0000_") : character > 0xFFFF ? 2 : 1;
        if (size > room)
            break;
        room -= size;
        if (escapes)
            g_string_append_printf(book->escaped, "_x%04X_", character);
        else
            g_string_append_unichar(book->escaped, character);
    }
    return at;
}

/* ---- Sheets ---- */

static char *sheet_name(const char *wanted, const char *suffix)
{
    GString *name = g_string_new(NULL);
    size_t room = SHEET_NAME_CHARACTERS_MAX - strlen(suffix);
    for (const char *at = wanted; *at && room > 0; at = g_utf8_next_char(at), room--) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\'')
            g_string_append(name, "’");
        else if (character >= 0xFFFE || strchr("[]:*?/\\", *at) || looks_like_escape(at))
            g_string_append_c(name, '-');
        else
            g_string_append_unichar(name, character);
    }
    return g_string_free(g_string_append(name, suffix), false);
}

lxw_worksheet *book_add_sheet(struct book *book, const char *name)
{
    g_autofree char *free_name = sheet_name(name, "");
    for (int n = 2; !g_hash_table_add(book->names, g_utf8_casefold(free_name, -1)); n++) {
        g_autofree char *suffix = g_strdup_printf(" (%d)", n);
        g_free(free_name);
        free_name = sheet_name(name, suffix);
    }
    lxw_worksheet *sheet = book->fault ? NULL : workbook_add_worksheet(book->workbook, free_name);
    if (sheet)
        g_ptr_array_add(book->sheets, sheet);
    else
        check(book, LXW_ERROR_CREATING_TMPFILE);
    return sheet;
}

/* ---- Cells ---- */

static void emphasise(lxw_format *format, enum emphasis emphasis)
{
    if (emphasis >= TITLE && emphasis != CAUTION)
        format_set_bold(format);
    if (emphasis == TITLE)
        format_set_font_size(format, 16);
    if (emphasis == WRAPPED || emphasis == CAUTION || emphasis == LABEL) {
        format_set_text_wrap(format);
        format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
    }
    if (emphasis == CAUTION)
        format_set_bg_color(format, AMBER);
    if (emphasis == HEADING || emphasis == HEADING_RIGHT) {
        format_set_bg_color(format, NAVY);
        format_set_font_color(format, LXW_COLOR_WHITE);
    }
    if (emphasis == RIGHT || emphasis == HEADING_RIGHT)
        format_set_align(format, LXW_ALIGN_RIGHT);
    if (emphasis == HEADING_RIGHT)
        format_set_indent(format, 2); /* clear of the filter's button */
    if (emphasis == TOTAL)
        format_set_top(format, LXW_BORDER_THIN);
}

static lxw_format *format_for(struct book *book, enum emphasis emphasis, const char *pattern)
{
    if (emphasis == BODY && !pattern)
        return NULL;
    char key[LXW_FORMAT_FIELD_LEN] = {(char)('A' + emphasis)};
    g_strlcat(key, pattern ? pattern : "", sizeof key);
    lxw_format *format = g_hash_table_lookup(book->formats, key);
    if (!format) {
        format = workbook_add_format(book->workbook);
        emphasise(format, emphasis);
        if (pattern)
            format_set_num_format(format, pattern);
        g_hash_table_insert(book->formats, g_strdup(key), format);
    }
    return format;
}

static void put_escaped(struct book *book, struct spot spot)
{
    if (spot.sheet)
        check(book, worksheet_write_string(spot.sheet, spot.row, spot.column, book->escaped->str,
                                           format_for(book, spot.emphasis, NULL)));
}

/* A row of its own: the cell that it is from, and then its parts. */
static void keep_long_text(struct book *book, struct spot from, const char *text)
{
    struct spot *spot = &book->long_texts;
    if (!spot->sheet)
        spot->sheet = book_add_sheet(book, LONG_TEXTS);
    char cell[LXW_MAX_CELL_NAME_LENGTH];
    lxw_rowcol_to_cell(cell, from.row, from.column);
    g_autofree char *origin = g_strdup_printf("%s!%s", from.sheet->name, cell);
    spot->column = 0;
    escape_part(book, origin, CELL_CHARACTERS_MAX);
    put_escaped(book, *spot);
    while (*text) {
        text = escape_part(book, text, CELL_CHARACTERS_MAX);
        spot->column++;
        put_escaped(book, *spot);
    }
    spot->row++;
}

void book_put_text(struct book *book, struct spot spot, const char *text)
{
    if (spot.sheet && *escape_part(book, text, CELL_CHARACTERS_MAX)) {
        keep_long_text(book, spot, text);
        escape_part(book, text, PART_CHARACTERS_MAX);
        if (book->long_texts.sheet)
            g_string_append_printf(book->escaped, "… [cut: row %u of the sheet %s has all of it]",
                                   book->long_texts.row, book->long_texts.sheet->name);
    }
    put_escaped(book, spot);
}

void book_put_number(struct book *book, struct spot spot, double number, const char *pattern)
{
    if (spot.sheet)
        check(book, worksheet_write_number(spot.sheet, spot.row, spot.column, number,
                                           format_for(book, spot.emphasis, pattern)));
}
