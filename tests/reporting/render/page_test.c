/* The HTML page: its parts, its tables and its charts. */
#include <math.h>

#include "tests/reporting/render/sample.h"

#define TICKS "//text[@dy='1.7em']"

static xmlDoc *chart_of(const char *columns, const char *rows, const char *chart)
{
    return page_of(
        (struct sample){columns, rows, .look = textf("'rows':0,'charts':[{%s}]", chart)});
}

TEST(a_page_has_its_warnings_first_and_its_provenance_last)
{
    g_autoptr(xmlDoc) page = page_of((struct sample){
        "'net_pnl_eur','Book Name'", "[-1250,\"rates\"],[3,null]",
        .more = "'report_instance_id':'i-2','rerun_of':'i-1','current':false,"
                "'parameters':{'level':0.95,'book':'fx'},'overridden':['level'],"
                "'substituted':['pre_processing'],'warnings':[{'message':'old prices'}],"
                "'inputs':[{'source':'trades','file':'a.csv','sha256':'ab12','rows':1200,'left_out'"
                ":0}]"});
    ck_assert_str_eq(found(page, "//h1 | //time"), "Day end|31 March 2026");
    ck_assert_str_eq(found(page, "//main/*[1]//li"),
                     "A later run has replaced this report.|Run with level = 0.95, which is not "
                     "the report's usual value.|old prices");
    ck_assert_str_eq(found(page, "//th | //td"), "Net P&L EUR|Book Name|-1,250|rates|3|–");
    ck_assert_str_eq(
        found(page, "//footer//dd"),
        "day_end, version 3|i-2|31 March 2026, 18:30:05 UTC|i-1|level = 0.95|book = fx|"
        "pre_processing|a.csv · 1,200 rows SHA-256 ab12");
}

TEST(nobodys_text_becomes_markup_and_nothing_is_fetched)
{
#define MARKUP "\\\"\\u0027><i>&amp; $1"
    g_autoptr(xmlDoc) page = page_of((struct sample){
        "'" MARKUP "','v'", "[\"" MARKUP "\",1],[\"bell\\u0007\",2]",
        .more = "'warnings':[{'message':'" MARKUP "'}],'parameters':{'p':'" MARKUP "'}",
        .look = "'title':'" MARKUP "','description':'" MARKUP "',"
                "'columns':{'v':{'label':'" MARKUP "','unit':'" MARKUP "'}},'charts':["
                "{'type':'bar','x':'" MARKUP "','y':'v'},"
                "{'type':'line','x':'v','y':'v','by':'" MARKUP "'}]"});
    const char *text = "\"'><i>&amp; $1";
    ck_assert_str_eq(found(page, "//td[1]"), textf("%s|bell\uFFFD", text));
    ck_assert_str_eq(found(page, "//th[1]/@title"), text);
    ck_assert_str_eq(found(page, "//section/h2"), text);
    ck_assert_int_eq(count_found(page, "//i | //script | //link | //@src | //@href"), 0);
    ck_assert_ptr_null(strstr(found(page, "//style"), "url("));
}

TEST(a_long_table_is_cut_with_a_notice_and_totalled_whole)
{
    g_autoptr(xmlDoc) page = page_of((struct sample){"'k','v'", "[\"a\",1.5],[\"b\",-0.25]", 50000,
                                                     .look = "'columns':{'v':{'total':true}}"});
    ck_assert_int_eq(count_found(page, "//tbody[1]/tr"), 1000);
    ck_assert_str_eq(found(page, "//tbody[@class='total']//td"), "Total|62,500.00");
    ck_assert_str_eq(found(page, "//strong"), "The first 1,000 of 100,000 rows.");
}

TEST(one_row_can_be_figures_and_more_stay_a_table)
{
    struct sample sample = {
        "'var','nav'", "[-5,2500000]",
        .look = "'figures':true,'columns':{'nav':{'scale':'millions','unit':'EUR'}}"};
    g_autoptr(xmlDoc) figures = page_of(sample);
    ck_assert_str_eq(found(figures, "//main//dt | //main//dd"), "VaR|-5 |NAV|2.50 EUR millions");
    sample.repeats = 2;
    g_autoptr(xmlDoc) table = page_of(sample);
    ck_assert_str_eq(found(table, "//td"), "-5|2.50|-5|2.50");
}

TEST(bars_rise_and_fall_from_zero_in_proportion)
{
    g_autoptr(xmlDoc) page = chart_of("'ccy','v'", "[\"EUR\",40],[\"GBP\",-10],[\"USD\",null]",
                                      "'type':'bar','x':'ccy','y':'v'");
    ck_assert_str_eq(found(page, "//text[@class='level']"), "-20|-10|0|10|20|30|40");
    ck_assert_str_eq(found(page, "//line[@class='zero']/@y1"), "66.67%");
    ck_assert_str_eq(found(page, "//rect/@y | //rect/@height"), "0%|66.67%|66.67%|16.67%");
    ck_assert_str_eq(found(page, TICKS), "EUR|GBP|USD");
    ck_assert_str_eq(found(page, "//text[@class='value']"), "40|-10|–");
}

TEST(bars_by_date_run_forward_and_by_splits_them_into_series)
{
    g_autoptr(xmlDoc) page =
        chart_of("'day','desk','v'",
                 "[\"2026-01-02\",\"fx\",1],[\"2026-01-01\",\"ir\",2],[\"2026-01-02\",\"ir\",3]",
                 "'type':'bar','x':'day','y':'v','by':'desk'");
    ck_assert_str_eq(found(page, "//figure//li"), "fx|ir");
    ck_assert_str_eq(found(page, "//rect"),
                     "2026-01-01, ir: 2|2026-01-02, fx: 1|2026-01-02, ir: 3");
}

static const char *named_row(int number)
{
    return textf("[\"Counterparty %d\",%d]", number, number == 3 ? -500 : number);
}

TEST(of_many_named_bars_the_largest_lie_sideways_and_the_rest_are_owned_up_to)
{
    g_autoptr(xmlDoc) page =
        chart_of("'k','v'", numbered_rows(100, named_row), "'type':'bar','x':'k','y':'v'");
    ck_assert_str_eq(found(page, "//div[@class='names']/div[position() < 3]"),
                     "Counterparty 3|Counterparty 71");
    ck_assert_int_eq(count_found(page, "//rect"), 30);
    assert_contains(found(page, "//figure/p"), "The 30 largest of 100 rows");
}

TEST(a_line_follows_x_and_breaks_at_a_null)
{
    g_autoptr(xmlDoc) page = chart_of("'x','y'", "[10,6],[0,0],[5,null],[null,3],[2,3]",
                                      "'type':'line','x':'x','y':'y'");
    ck_assert_str_eq(found(page, "//path/@d"), "M0 100L20 50M100 0");
    assert_contains(found(page, "//figure/p"), "Not drawn: 1 row with no X.");
}

static const char *row_with_spike(int number)
{
    return textf("[%d,%d]", number, number == 12340 ? 60 : number % 2);
}

TEST(a_line_of_many_points_is_thinned_and_keeps_its_spike)
{
    g_autoptr(xmlDoc) page =
        chart_of("'x','y'", numbered_rows(20001, row_with_spike), "'type':'line','x':'x','y':'y'");
    ck_assert_uint_lt(strlen(found(page, "//path/@d")), 30000);
    assert_contains(found(page, "//path/@d"), "L61.7 0L");
}

TEST(a_histogram_counts_a_value_on_an_edge_in_the_bin_that_begins_there)
{
    g_autoptr(xmlDoc) page = chart_of("'v'", "[-0.1],[0],[0.3],[0.39],[0.3],[null]",
                                      "'type':'histogram','x':'v','bins':5");
    ck_assert_str_eq(found(page, "//rect"), "From -0.10 to under 0.00: 1 row|From 0.00 to under "
                                            "0.10: 1 row|From 0.30 to under 0.40: 3 rows");
}

static const char *const undrawable[][3] = {
    {"", "'x':'k','y':'v'", "No rows."},
    {"[1,null]", "'x':'k','y':'v'", "No values to draw."},
    {"[1,\"n/a\"]", "'x':'k','y':'v'", "the column \"v\" holds text"},
    {"[1,1e308]", "'x':'k','y':'v'", "which is too large"},
    {"[1,2]", "'x':'k','y':'w'", "the table has no column \"w\""},
    {"[1,2]", "'x':'j','y':'v'", "the table has no column \"j\""},
    {"[1,2],[1,3]", "'x':'k','y':'v','by':'k'", "two rows have \"1\" for k"},
    {"[1,1],[2,1],[3,1],[4,1],[5,1],[6,1],[7,1],[8,1],[9,1]", "'x':'v','y':'v','by':'k'",
     "more than 8 values"},
};

TEST_ROUNDS(a_chart_that_cannot_be_drawn_says_why_and_the_table_stays, G_N_ELEMENTS(undrawable))
{
    const char *rows = undrawable[_i][0];
    g_autoptr(xmlDoc) page = page_of((struct sample){
        "'k','v'", rows, .look = textf("'charts':[{'type':'bar',%s}]", undrawable[_i][1])});
    assert_contains(found(page, "//section//p"), undrawable[_i][2]);
    ck_assert_int_eq(count_found(page, "//tbody/tr"), count_at(textf("[%s]", rows), ""));
}

TEST(a_line_takes_one_value_for_each_date)
{
    const char *look = "'charts':[{'type':'line','x':'k','y':'v'}]";
    const char *rows = "[\"2026-03-30\",1],[null,5],[null,6],[\"2026-03-31\",2]";
    g_autoptr(xmlDoc) drawn = page_of((struct sample){"'k','v'", rows, .look = look});
    ck_assert_int_eq(count_found(drawn, "//circle"), 2);
    rows = textf("%s,[\"2026-03-30\",3]", rows);
    g_autoptr(xmlDoc) refused = page_of((struct sample){"'k','v'", rows, .look = look});
    assert_contains(found(refused, "//section//p"), "two rows have \"2026-03-30\" for k");
}

TEST(whatever_the_values_every_mark_lies_within_its_chart)
{
    static const char *const cells[] = {"null",
                                        "0",
                                        "1",
                                        "-1",
                                        "0.1",
                                        "7",
                                        "1e-300",
                                        "-4e-9",
                                        "1e299",
                                        "-1e299",
                                        "1000000.0000001",
                                        "1000000",
                                        "9223372036854775807",
                                        "\"0001-01-01\"",
                                        "\"2026-02-28\"",
                                        "\"2026-03-01\"",
                                        "\"\""};
    enum { NUMBERS = 13 };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 300; round++) {
        const char *rows = "";
        int x_from = round % 3 == 0 ? NUMBERS : 0,
            x_to = round % 3 == 1 ? NUMBERS : G_N_ELEMENTS(cells);
        for (int row = g_rand_int_range(random, 0, 4); row >= 0; row--)
            rows = textf("%s[%s,%s]%s", rows, cells[g_rand_int_range(random, x_from, x_to)],
                         cells[g_rand_int_range(random, 0, NUMBERS)], row > 0 ? "," : "");
        g_autoptr(xmlDoc) page =
            chart_of("'x','y'", rows,
                     "'type':'bar','x':'x','y':'y'},{'type':'line','x':'x','y':'y'},"
                     "{'type':'histogram','x':'y','bins':200");
        g_auto(GStrv) lengths =
            g_strsplit(found(page, "//rect/@*[contains(., '%')] | //@cx | //@cy"), "|", -1);
        for (char **length = lengths; *length; length++)
            ck_assert_msg(fabs(g_ascii_strtod(*length, NULL) - 50) <= 50.2, "%s for %s", *length,
                          rows);
    }
}
