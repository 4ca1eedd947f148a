/* The XLSX workbook, read back from its zip file. */
#include <signal.h>
#include <sys/resource.h>

#include "reporting/render/book.h"
#include "tests/reporting/render/sample.h"

#define ABOUT "xl/worksheets/sheet1.xml"
#define TABLE "xl/worksheets/sheet2.xml"
#define NEXT "xl/worksheets/sheet3.xml"

static const char *read_in(const char *workbook, const char *name, const char *path)
{
    g_autoptr(xmlDoc) part = part_of(workbook, name);
    return found(part, path);
}

static const char *pattern_at(const char *workbook, const char *cell)
{
    const char *style = read_in(workbook, TABLE, textf("//x:c[@r='%s']/@s", cell));
    return read_in(
        workbook, "xl/styles.xml",
        textf("//x:numFmt[@numFmtId = //x:cellXfs/x:xf[%s + 1]/@numFmtId]/@formatCode", style));
}

TEST(numbers_and_dates_are_real_and_have_their_formats)
{
    const char *workbook = rendered(
        (struct sample){"'day','value','share','trade_id'",
                        "[\"2026-03-31\",1234567.891,0.125,9007199254740993],"
                        "[\"1899-12-31\",-1,null,12]",
                        .look =
                            "'columns':{'share':{'format':'percent'},"
                            "'value':{'scale':'millions','decimals':1,'unit':'EUR','total':true}}"},
        FILE_XLSX);
    ck_assert_str_eq(read_in(workbook, TABLE, "//x:row[1]/x:c"),
                     "Day|Value (EUR millions)|Share|Trade ID");
    ck_assert_str_eq(read_in(workbook, TABLE, "//x:v"),
                     "46112|1234567.891|0.125|-1|12|1234566.891");
    ck_assert_str_eq(read_in(workbook, TABLE, "//x:row[@r > 1]//x:t"),
                     "9007199254740993|1899-12-31|Total");
    ck_assert_str_eq(pattern_at(workbook, "A2"), "yyyy-mm-dd");
    ck_assert_str_eq(pattern_at(workbook, "B2"), "#,##0.0,,");
    ck_assert_str_eq(pattern_at(workbook, "B5"), "#,##0.0,,");
    ck_assert_str_eq(pattern_at(workbook, "C2"), "#,##0.0%");
    ck_assert_str_eq(read_in(workbook, TABLE, "//x:pane/@ySplit | //x:pane/@state"), "1|frozen");
    ck_assert_str_eq(read_in(workbook, TABLE, "//x:autoFilter/@ref"), "A1:D3");
    ck_assert_int_gt(
        g_ascii_strtoll(read_in(workbook, TABLE, "//x:col[@max = 4]/@width"), NULL, 10), 16);
}

static const char *alignment_at(const char *workbook, const char *cell, const char *attribute)
{
    const char *style = read_in(workbook, TABLE, textf("//x:c[@r='%s']/@s", cell));
    return read_in(workbook, "xl/styles.xml",
                   textf("//x:cellXfs/x:xf[0%s + 1]/x:alignment/@%s", style, attribute));
}

TEST(every_cell_can_be_read_in_its_column_and_in_print)
{
    const char *rows =
        textf("[\"two\\nlines\",1.5e300,1e-15,9007199254740993,\"日本語の長い名前\"],"
              "[\"%070d\",1,0,1,null],[\"short\",1,0,1,null]",
              0);
    const char *workbook =
        rendered((struct sample){"'note','vast','minute','id','name'", rows,
                                 .look = "'columns':{'minute':{'scale':'millions'}}"},
                 FILE_XLSX);
    ck_assert_str_eq(alignment_at(workbook, "A2", "wrapText"), "1");
    ck_assert_str_eq(alignment_at(workbook, "A3", "wrapText"), "1");
    ck_assert_str_eq(alignment_at(workbook, "A4", "wrapText"), "");
    ck_assert_str_eq(read_in(workbook, TABLE, "//x:row/@ht"), "30|30");
    ck_assert_str_eq(pattern_at(workbook, "B2"), "0.000E+00");
    ck_assert(g_str_has_suffix(pattern_at(workbook, "C2"), "0,,"));
    ck_assert_str_eq(alignment_at(workbook, "D2", "horizontal"), "right");
    ck_assert_int_gt(
        g_ascii_strtoll(read_in(workbook, TABLE, "//x:col[@max = 5]/@width"), NULL, 10), 16);
    assert_contains(read_in(workbook, TABLE, "//x:oddHeader"), "&A");
}

TEST(wide_characters_wrap_by_the_room_that_they_take)
{
    const char *ten = "日本語の長い名前です";
    const char *workbook =
        rendered((struct sample){"'name'", textf("[\"%s%s%s%s\"]", ten, ten, ten, ten), .look = ""},
                 FILE_XLSX);
    ck_assert_str_eq(alignment_at(workbook, "A2", "wrapText"), "1");
    ck_assert_str_eq(read_in(workbook, TABLE, "//x:row/@ht"), "30");
}

TEST(the_first_sheet_has_the_warnings_and_the_provenance)
{
    const char *about =
        read_in(rendered(
                    (struct sample){
                        "'v'", "",
                        .more = "'warnings':[{'message':'old prices'}],"
                                "'inputs':[{'source':'trades','file':'a.csv','sha256':'ab12'}]"},
                    FILE_XLSX),
                ABOUT, "//x:t");
    assert_contains(about, "Day end|As of|31 March 2026|Warning|old prices|t|0 rows on the sheet T|"
                           "Definition|day_end, version 3|");
    assert_contains(about, "|Input: trades|a.csv|SHA-256 ab12");
}

TEST(text_stays_the_text_that_it_was)
{
    const char *workbook = rendered(
        (struct sample){"'=v'", .rows = "[\"=1+1\"],[\" 007\"],[\"<r><t>x</t></r>\"],[\"a&<b>\"],"
                                        "[\"_x0041_\"],[\"a\\u0001\\r\\n\\uffff\"]"},
        FILE_XLSX);
    ck_assert_str_eq(
        read_in(workbook, TABLE, "//x:is/x:t"),
        "=v|=1+1| 007|_x003C_r><t>x</t></r>|a&<b>|_x005F_x0041_|a_x0001__x000D_\n_xFFFF_");
    ck_assert_str_eq(read_in(workbook, TABLE, "//x:f | //x:v | //x:r"), "");
}

TEST(text_too_long_for_a_cell_is_kept_whole_on_another_sheet)
{
    /* Fewer characters than a cell holds, but each takes two of UTF-16's units. */
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 20000; i++)
        g_string_append(text, "𝄞");
    const char *workbook =
        rendered((struct sample){"'k','v'", .rows = textf("[1,\"%s\"]", text->str)}, FILE_XLSX);
    ck_assert(g_str_has_suffix(read_in(workbook, TABLE, "//x:c[@r='B2']"),
                               "𝄞… [cut: row 1 of the sheet Long texts has all of it]"));
    size_t first_part = CELL_CHARACTERS_MAX / 2 * strlen("𝄞");
    ck_assert(strcmp(read_in(workbook, NEXT, "//x:t"),
                     textf("T!B2|%.*s|%s", (int)first_part, text->str, text->str + first_part)) ==
              0);
}

static const char *const sheet_names[][2] = {
    {"P/L [a]: `net`?", "P-L -a-- ’net’-"},
    {"about", "about (2)"},
    {"History", "History (2)"},
    {"Währungsrisiko nach Büchern und Ländern", "Währungsrisiko nach Büchern und"},
};

TEST_ROUNDS(a_sheet_gets_the_nearest_name_that_excel_allows, G_N_ELEMENTS(sheet_names))
{
    const char *workbook =
        rendered((struct sample){"'v'", "[1]", .look = textf("'title':'%s'", sheet_names[_i][0])},
                 FILE_XLSX);
    ck_assert_str_eq(read_in(workbook, "xl/workbook.xml", "//x:sheet[2]/@name"),
                     sheet_names[_i][1]);
}

TEST(rows_past_a_sheets_end_go_on_to_another)
{
    const char *workbook = rendered(
        (struct sample){"'v'", "[null],[null],[null],[7]", .repeats = SHEET_ROWS_MAX / 4 + 1},
        FILE_XLSX);
    assert_contains(g_strrstr(part_text(workbook, TABLE), "<c "), "r=\"A1048573\"");
    ck_assert_str_eq(read_in(workbook, NEXT, "//x:c/@r | //x:c"), "V|A1|7|A4|7|A8");
    assert_contains(read_in(workbook, ABOUT, "//x:t"), "1,048,580 rows on the sheets T, T (2)");
}

static const char *render_within(rlim_t bytes, enum file_format format, struct sc_error *error)
{
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}), 0);
    const char *path = try_to_render(
        (struct sample){"'v'", "[\"the same words, again and again, and then once more\"]",
                        .repeats = 1000},
        format, error);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return path;
}

TEST_ROUNDS(a_file_that_cannot_be_written_whole_is_a_failure, FILE_HTML + 1)
{
    struct sc_error error;
    ck_assert_ptr_null(render_within(32 * 1024, (enum file_format)_i, &error));
    assert_contains(error.message, "cannot write");
}

TEST(a_sheet_that_is_cut_short_on_its_way_into_the_zip_file_is_a_failure)
{
    struct sc_error error;
    size_t sheet_bytes = strlen(part_text(render_within(1024 * 1024, FILE_XLSX, &error), TABLE));
    ck_assert_ptr_nonnull(render_within(sheet_bytes, FILE_XLSX, &error));
    ck_assert_ptr_null(render_within(sheet_bytes - 1, FILE_XLSX, &error));
}
