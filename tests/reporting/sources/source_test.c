#include "reporting/sources/source.h"
#include "tests/support/doc.h"
#include "tests/support/json.h"

static const char *fault_of(const char *source)
{
    SC_ARENA(arena);
    struct sc_error error;
    struct sc_reader reader;
    sc_reader_open(&reader, sc_span_of(textf("{\"trades\":%s}", json("%s", source))), &arena,
                   &error);
    ck_assert_ptr_null(source_read(&reader, "trades", SC_REQUIRED));
    ck_assert(!sc_reader_finish(&reader));
    return textf("%s", error.message);
}

static const char *const faults[][2] = {
    {"{'file':'/etc/a','columns':{'a':'text'}}", "trades.file: must be a path relative"},
    {"{'file':'x/../../a','columns':{'a':'text'}}", "trades.file: must be a path relative"},
    {"{'file':'a'}", "trades.columns: is required"},
    {"{'file':'a','columns':{}}", "trades.columns: must declare"},
    {"{'file':'a','columns':{'a':'float'}}", "\"a\" must be text, number or date, not \"float\""},
    {"{'file':'a','columns':{'A b':'text','a-B':'date'}}", "would both be a_b in SQL"},
    {"{'file':'a','columns':{'%':'number'}}", "no letter or digit"},
    {"{'file':'a','columns':{'a':'text'},'encoding':'klingon'}", "trades.encoding: must be"},
    {"{'file':'a','columns':{'a':'text'},'encoding':'utf-8//IGNORE'}", "trades.encoding: must be"},
    {"{'file':'a','columns':{'a':'text'},'decimal':','}", "must be point or comma"},
    {"{'columns':{'a':'text'}}", "trades.file: is required"},
    {"{'file':'{as_of:YYYYMMDD}','columns':{'a':'text'}}", "such as {as_of:%Y%m%d}"},
    {"{'file':'{as_of:%H}','columns':{'a':'text'}}", "trades.file: must write the date"},
    {"{'file':'{as_of:%}','columns':{'a':'text'}}", "trades.file: must write the date"},
    {"{'file':'{as_of.csv','columns':{'a':'text'}}", "trades.file: must write the date"},
    {"{'file':'{as_of:%Y/.}./a','columns':{'a':'text'}}", "must be a path relative"},
    {"{'file':'a','columns':{'a':{'as':'b'}}}", "trades.columns.a.type: is required"},
    {"{'file':'a','columns':{'a':'text','c':{'type':'text','as':'A'}}}", "would both be a in SQL"},
    {"{'file':'a','columns':{'name':'text'},'unpivot':{}}", "trades.unpivot.name: "},
    {"{'file':'a','columns':{'a':'text'},'unpivot':{'name':'b','value':'B'}}", "would both be b"},
    {"{'file':'a','columns':{'a':'text'},'query':'select 1'}", "trades.query: has no meaning"},
    {"{'file':'a','format':'sqlite','columns':{'a':'text'}}", "trades.query: is required"},
    {"{'file':'a','format':'ore_market','columns':{'a':'text'}}", "format is ore_market"},
    {"{'file':'a','report':'r','table':'t'}", "trades.file: has no meaning"},
    {"{'report':'r'}", "trades.table: is required"},
    {"{'report':'r','table':'t','wait':'13h'}", "trades.wait: must be at most 12h"},
    {"{'file':'a','colums':{'a':'text'}}", "unknown member \"colums\""},
};

TEST_ROUNDS(a_faulty_source_is_refused_by_its_member, G_N_ELEMENTS(faults))
{
    assert_contains(fault_of(faults[_i][0]), faults[_i][1]);
}

TEST(a_sql_name_keeps_the_letters_and_digits_of_any_script)
{
    const char *const names[][2] = {
        {"Market Value", "market_value"},
        {" Weight (%) ", "weight"},
        {"P&L -- 1d", "p_l_1d"},
        {"_a__b_", "a_b"},
        {"MARKTWÄHRUNG", "marktwährung"},
        {"Bo\u0308rse", "börse"},
        {"Größe", "größe"},
        {"Цена, ₽", "цена"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        ck_assert_str_eq(keep(source_sql_name(names[i][0])), names[i][1]);
}

TEST(the_manual_has_every_format_and_spells_file_names_rightly)
{
    assert_table_lists_words("doc/sources.org", "formats", &source_formats);
    const char *const *files = doc_column("doc/sources.org", "file-names", 0);
    const char *const *names = doc_column("doc/sources.org", "file-names", 1);
    ck_assert_ptr_nonnull(files[0]);
    for (int row = 0; files[row]; row++)
        ck_assert_str_eq(keep(source_file_name(files[row], "2026-03-05")), names[row]);
}
