#include "tests/reporting/sources/helpers.h"
#include "tests/support/doc.h"
#include "tests/support/published.h"

/* ---- A portfolio ---- */

#define SWAP                                                                                       \
    "<Trade id=\"Zu\u0308\"><TradeType>Swap</TradeType><!-- ours --><Envelope>"                    \
    "<CounterParty> A &amp; B </CounterParty><NettingSetId>N</NettingSetId><PortfolioIds>"         \
    "<PortfolioId>PF1</PortfolioId><PortfolioId>PF2</PortfolioId></PortfolioIds>"                  \
    "<AdditionalFields><Desk>FX</Desk><limits><gross>1,000.5</gross></limits><xml>x</xml>"         \
    "<tag>a</tag><tag>b</tag></AdditionalFields></Envelope>"                                       \
    "<SwapData><Rate>0.010000000000000000001</Rate><Empty/></SwapData></Trade>"
#define BARE "<Trade id=\"bare\"><TradeType>Bond</TradeType></Trade>"
#define NETTED                                                                                     \
    "<Trade id=\"A\"><TradeType>FxOption</TradeType><Envelope><NettingSetDetails><NettingSetId>M"  \
    "</NettingSetId></NettingSetDetails><PortfolioIds><PortfolioId>PF10</PortfolioId>"             \
    "</PortfolioIds><AdditionalFields/></Envelope></Trade>"
#define PORTFOLIO(trades) "<Portfolio>\n" trades "\n</Portfolio>\n"
#define THREE PORTFOLIO(SWAP "\n<!-- a note -->" BARE NETTED)

static bool gather_portfolio(const char *content, const char *members)
{
    write_source("p.xml", content);
    return gather_file("p.xml", textf("'format':'ore_portfolio'%s", members));
}

TEST(a_portfolio_has_a_row_for_each_trade_in_order)
{
    assert_went(gather_portfolio(THREE, ""));
    ck_assert_str_eq(query("select trade_id, trade_type, counterparty, netting_set, portfolio_ids,"
                           " desk, limits_gross, field_xml, tag from trades"),
                     "Zu\u0308|Swap|A & B|N|[\"PF1\",\"PF2\"]|FX|1,000.5|x|a; b "
                     "bare|Bond|NULL|NULL|[]|NULL|NULL|NULL|NULL "
                     "A|FxOption|NULL|M|[\"PF10\"]|NULL|NULL|NULL|NULL");
    ck_assert_str_eq(query("select xml from trades limit 2 offset 1"), BARE " " NETTED);
    assert_contains(query("select xml from trades limit 1"), strstr(SWAP, "<TradeType>"));
}

TEST(a_declared_field_has_its_type_and_is_there_even_if_no_trade_has_it)
{
    assert_went(gather_portfolio(
        THREE, ",'columns':{'limits.gross':{'type':'number','as':'cap'},'Book':'text'}"));
    ck_assert_str_eq(query("select cap, book, desk from trades limit 1"), "1000.5|NULL|FX");
}

static const char *const scopes[][2] = {
    {"has(portfolio_ids, `PF1`)", "Swap"},
    {"has(portfolio_ids, `PF2`, `PF10`)", "Swap FxOption"},
    {"not has(portfolio_ids, `PF1`)", "Bond FxOption"},
    {"desk = `FX` or trade_id = :book", "Swap FxOption"},
};

TEST_ROUNDS(a_scope_picks_whole_portfolios, G_N_ELEMENTS(scopes))
{
    assert_went(gather_portfolio(THREE, textf(",'where':'%s'", scopes[_i][0])));
    ck_assert_str_eq(query("select trade_type from trades"), scopes[_i][1]);
}

#define NAMED(name) PORTFOLIO("<Trade id=\"" name "\"><TradeType>Bond</TradeType></Trade>")

static const char *const as_saved[][2] = {
    {"\ufeff<?xml version=\"1.0\"?>\r\n" NAMED("é"), ""},
    {"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>" NAMED("\xe9"), ""},
    {"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>" NAMED("\xe9"), ",'encoding':'latin1'"},
    {NAMED("\xe9"), ",'encoding':'windows-1252'"},
    {NAMED("&#233;") "<!-- the end -->", ""},
};

TEST_ROUNDS(a_portfolio_is_read_however_it_was_saved, G_N_ELEMENTS(as_saved))
{
    assert_went(gather_portfolio(as_saved[_i][0], as_saved[_i][1]));
    ck_assert_str_eq(query("select trade_id from trades"), "é");
}

static const char *const bad_trades[][2] = {
    {PORTFOLIO(BARE "\n" BARE), "line 3: an earlier trade has the id bare too"},
    {PORTFOLIO(BARE "\n<Trade><TradeType>Bond</TradeType></Trade>"), "line 3: the trade has no id"},
    {PORTFOLIO(BARE "\n<Trade id=\"x\"/>"), "line 3: the trade x has no <TradeType>"},
    {PORTFOLIO(BARE "\n<trade id=\"x\"/>"), "line 3: <trade> is not a <Trade>"},
    {PORTFOLIO(BARE "\n" SWAP), "line 3, column \"desk\": \"FX\" is not a number"},
};

TEST_ROUNDS(a_bad_trade_fails_unless_it_is_tolerated, G_N_ELEMENTS(bad_trades))
{
    assert_refused(gather_portfolio(bad_trades[_i][0], ",'columns':{'desk':'number'}"),
                   SC_CODE_INVALID, bad_trades[_i][1]);
    assert_went(gather_portfolio(bad_trades[_i][0], ",'columns':{'desk':'number'},'tolerate':1"));
    ck_assert_str_eq(query("select trade_id from trades"), "bare");
    ck_assert_str_eq(query("select reason from \"trades left out\""), bad_trades[_i][1]);
}

static const char *const bad_portfolios[][2] = {
    {"", "p.xml: the file is empty"},
    {"<Portfolio>\n" BARE, "was it cut short?"},
    {"<Portfolio>\n" BARE "<Trade id=\"x\"><Tra", "not well-formed XML"},
    {THREE THREE, "must be one whole <Portfolio>"},
    {PORTFOLIO("<Trade id=\"x\"></Swap>"), "p.xml: line 2, column 22: not well-formed XML"},
    {"<ORE/>", "its root is <ORE>, not <Portfolio>"},
    {"<Portfolio/>", "it has no rows"},
    {NAMED("\xe9"), "not proper UTF-8"},
    {"<!DOCTYPE Portfolio [<!ENTITY e SYSTEM \"other.txt\">]>" PORTFOLIO(
         "<Trade id=\"x\"><TradeType>&e;</TradeType></Trade>"),
     "it has a <!DOCTYPE>"},
};

TEST_ROUNDS(a_file_that_is_no_whole_portfolio_fails_even_with_tolerance,
            G_N_ELEMENTS(bad_portfolios))
{
    assert_refused(gather_portfolio(bad_portfolios[_i][0], ",'tolerate':9"), SC_CODE_INVALID,
                   bad_portfolios[_i][1]);
}

TEST(a_line_far_down_is_named_rightly)
{
    shell(sources_folder(), "{ echo '<Portfolio>'; yes '<!-- -->' | head -70000;"
                            "printf '  <Trade>\n</Trade></Portfolio>'; } > p.xml");
    assert_refused(gather_file("p.xml", "'format':'ore_portfolio'"), SC_CODE_INVALID,
                   "line 70002: the trade has no id");
}

TEST(a_trade_past_the_limit_is_refused)
{
    shell(sources_folder(), "{ echo '<Portfolio><Trade>'; yes \"<a>$(seq -s ' ' 300)</a>\" | head "
                            "-9000; echo '</Trade></Portfolio>'; } > p.xml");
    assert_refused(gather_file("p.xml", "'format':'ore_portfolio'"), SC_CODE_TOO_LARGE,
                   "a trade is longer than the limit of 8 MiB");
}

/* ---- Market data and fixings ---- */

static bool gather_quotes(const char *content, const char *members)
{
    write_source("m.txt", content);
    return gather_file("m.txt", textf("'format':'ore_market'%s", members));
}

TEST(quotes_are_read_as_ore_reads_them)
{
    assert_went(gather_quotes("\ufeff# rates\r\n\r\n  20260331 FX/RATE/EUR/USD\t1.125 \r"
                              "2026-03-31,;EQUITY/PRICE/RIC:.STOXX50E/EUR, -1e-3\n"
                              "31/03/2026 FX/RATE/EUR/USD 9\n"
                              "20260330 FX/RATE/EUR/USD 0.30000000000000004",
                              ""));
    ck_assert_str_eq(query("select * from trades"),
                     "2026-03-31|FX/RATE/EUR/USD|1.125 "
                     "2026-03-31|EQUITY/PRICE/RIC:.STOXX50E/EUR|-0.001 "
                     "2026-03-30|FX/RATE/EUR/USD|0.3");
    ck_assert_str_eq(query("select count(*) from trades where value = 0.1 + 0.2"), "1");
    ck_assert_int_eq(gathered.passed_over, 1);
    ck_assert_int_eq(gathered.passed_over_lines[0], 5);
}

TEST(the_manuals_dates_are_ores)
{
    const char *const *spellings = doc_column("doc/sources.org", "ore-dates", 0);
    const char *const *meanings = doc_column("doc/sources.org", "ore-dates", 1);
    ck_assert_ptr_nonnull(spellings[0]);
    for (int row = 0; spellings[row]; row++) {
        g_auto(GStrv) dates = g_strsplit(spellings[row], "; ", -1);
        for (char **date = dates; *date; date++) {
            assert_went(gather_quotes(textf("%s K 1\n", *date), ""));
            ck_assert_str_eq(query("select date from trades"), meanings[row]);
        }
    }
}

static const char *const bad_quotes[][2] = {
    {"20260331 K", "line 2, column 3: ORE reads a line of three values"},
    {"20260331 K 1 # why", "line 2, column 4"},
    {"20260331;K;1,5", "line 2, column 4"},
    {"20260331 K 1%", "line 2, column \"value\": \"1%\" is not a number"},
    {"20260331 K nan", "\"nan\" is not a number"},
    {"20260230 K 1", "line 2, column \"date\": \"20260230\" is not a date"},
    {"03/31/2026 K 1", "is not a date"},
    {"3/4/2026 K 1", "is not a date"},
    {"20260331 \xe9 1", "line 2, column \"key\""},
};

TEST_ROUNDS(a_bad_quote_fails_unless_it_is_tolerated, G_N_ELEMENTS(bad_quotes))
{
    const char *content = textf("20260331 A 1\r\n%s\r\n20260331 K 2\r\n", bad_quotes[_i][0]);
    assert_refused(gather_quotes(content, ""), SC_CODE_INVALID, bad_quotes[_i][1]);
    assert_went(gather_quotes(content, ",'tolerate':1"));
    ck_assert_str_eq(query("select key, value from trades"), "A|1.0 K|2.0");
}

/* ---- ORE's own examples ---- */

#define MIXED "mixed-portfolio-risk/"

static const char *const published[][4] = {
    {MIXED "Legacy/Example_15/Input/portfolio.xml", "ore_portfolio",
     "count(*), count(distinct trade_type)", "23|9"},
    {"equity-option/Academy/TA001_Equity_Option/Input/eqoption.xml", "ore_portfolio",
     "count(*), trade_type", "1|EquityOption"},
    {MIXED "Input/market_20160205.txt", "ore_market", "count(*), max(date)", "7972|2016-02-05"},
    {MIXED "Input/fixings_20160205.txt", "ore_fixings", "count(value)", "5454"},
    {"equity-option/Academy/TA001_Equity_Option/Input/marketdata.txt", "ore_market", "count(value)",
     "3368"},
    {"ir-swap/Academy/TA002_IR_Swap/Input/fixings.txt", "ore_fixings", "count(value)", "0"},
};

TEST_ROUNDS(published_examples_are_read_where_present, G_N_ELEMENTS(published))
{
    const char *folder = published_path("ore");
    if (!folder)
        return;
    assert_went(gather_from(folder, published[_i][0],
                            textf("'format':'%s','allow_empty':true", published[_i][1]),
                            ALWAYS_WANTED));
    ck_assert_str_eq(query(textf("select %s from trades", published[_i][2])), published[_i][3]);
    ck_assert_str_eq(gathered.warning, "");
}
