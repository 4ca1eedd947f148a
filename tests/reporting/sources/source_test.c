#include "reporting/sources/source.h"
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
