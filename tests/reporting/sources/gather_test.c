#include "tests/reporting/sources/helpers.h"
#include "tests/support/published.h"

#define COLUMNS "'columns':{'Name':'text','Ccy':'text','Market Value':'number'}"
#define HEADER "Name,Ccy,Market Value\n"
#define ROWS "AAPL,USD,1234.5\n007,CHF,-20\n"
#define CLEAN HEADER ROWS
#define CLEAN_ROWS "AAPL|USD|1234.5 007|CHF|-20.0"

static void assert_rows(const char *content, const char *members, const char *expected)
{
    assert_went(gather(content, members));
    ck_assert_str_eq(query("select * from trades"), expected);
}

static const char *const as_saved[] = {
    "\ufeff\"Name\",\"Ccy\",\"Market Value\"\r\nAAPL,USD,1234.5\r\n007,CHF,-20",
    "Name,Ccy,Market Value\rAAPL,USD,1234.5\r007,CHF,-20\r",
    "sep=;\nName;Ccy;Market Value\nAAPL;USD;1.234,50\n007;CHF;(20)\n;;\n",
    "NAME\t ccy \tmarket_value\nAAPL\tUSD\t1\u00a0234,5 €\n007\tCHF\t20-\n",
    "\"Market\nValue\",Other,Ccy,Name\n\"$1,234.50\",12\" pipe,USD,AAPL\n−20,,CHF, 007\u00a0\n",
    "Market Value (%),Name,Ccy,MarketValue\n9,AAPL,USD,1234.5\n9,007,CHF,-20\n",
    "\"Q1\" holdings, final\nName,Fund A\n\u00a0\n" CLEAN,
    "\"An open quote in the title\n" CLEAN,
    HEADER "\nAAPL,USD,1234.5\n \n,,\n007,CHF,-20\n\n\n",
    HEADER "AAPL,USD,1234.5,\n007,CHF,-20,\n",
    HEADER "AAPL,USD,1234.5\n\ufeff" HEADER "007,CHF,-20\n",
    CLEAN "Source: our own books\n",
    CLEAN "End of report\n",
    CLEAN ",,\nInternal use,,\n",
    CLEAN "For internal use\n",
    HEADER "---,-,-\n" ROWS,
    CLEAN "Source: our own books,,\nConfidential,,\n",
    CLEAN "\nGenerated on,2026-03-31\nPage 1\n",
    CLEAN "\nPrices are only an indication, may change, and are no offer\n",
    CLEAN "\u00a0\n\"Legal words,\nover two lines.\"\n",
    CLEAN "Total,,1214.5\n",
    CLEAN "Total:,,\"1,214.50\"\n",
    CLEAN "Grand Total,all,1215\n\nSource: us\n",
    CLEAN ",Summe,1214.5\n",
    CLEAN "Total,1214.5\n",
    CLEAN "Total général,tous,1214.5\n",
    CLEAN "Total\u00a0:,tous,1214.5\n",
    CLEAN "Fund,Total,1214.5\n",
    HEADER "AAPL,USD,1234.5\nSous-total,,1234.5\n007,CHF,-20\nCHF Ergebnis,,-20\n",
    HEADER "AAPL,USD,1234.5\nUSD total,,1234.5\n007,CHF,-20\nTotal CHF,,-20\nTotal,,1214.5\n",
};

TEST_ROUNDS(a_file_as_people_save_it_gives_the_clean_files_artifact, G_N_ELEMENTS(as_saved))
{
    assert_rows(CLEAN, COLUMNS, CLEAN_ROWS);
    assert_rows(as_saved[_i], COLUMNS, CLEAN_ROWS);
    ck_assert_str_eq(gathered.warning, "");
    ck_assert_int_eq(gathered.rows, 2);
    ck_assert_int_eq(count_entries(data_folder(), "artifacts"), 1);
}

#define NUMBER "'columns':{'v':'number'}"
#define DATE "'columns':{'v':'date'}"

static const char *const kept[][3] = {
    {HEADER, COLUMNS ",'allow_empty':true", ""},
    {HEADER "\nFund: A,USD,\n\nFund: B,USD,\n", COLUMNS, "Fund: A|USD|NULL Fund: B|USD|NULL"},
    {CLEAN "MSFT,,\n", COLUMNS, CLEAN_ROWS " MSFT|NULL|NULL"},
    {CLEAN "\nNA,-,N/A\n", COLUMNS, CLEAN_ROWS " NA|-|NULL"},
    {CLEAN "Total SA,EUR,5\n", COLUMNS, CLEAN_ROWS " Total SA|EUR|5.0"},
    {HEADER "A,USD,0\nB,USD,0\nSUM,USD,0\nC,USD,1\n", COLUMNS,
     "A|USD|0.0 B|USD|0.0 SUM|USD|0.0 C|USD|1.0"},
    {HEADER "A,USD,100\nSUM,USD,100\nC,USD,1\n", COLUMNS, "A|USD|100.0 SUM|USD|100.0 C|USD|1.0"},
    {HEADER "A,USD,5\nB,USD,-5\nTotal,,0\n", COLUMNS, "A|USD|5.0 B|USD|-5.0"},
    {"k,v\na,1\nb,2\nSubtotal,3\nc,4\nTotal,7\n", NUMBER, "1.0 2.0 4.0"},
    {CLEAN "\nThe Bank of New York Mellon,USD,\n", COLUMNS,
     CLEAN_ROWS " The Bank of New York Mellon|USD|NULL"},
    {"k,v\na,10\nb,20\nc,30\n", NUMBER, "10.0 20.0 30.0"},
    {"k,v\na,1\nb,-1\nc,2\nd,-2\ne,0\n", NUMBER, "1.0 -1.0 2.0 -2.0 0.0"},
    {"k,kind,v\na,Total,1\nb,Total,1\nc,Total,2\n", NUMBER, "1.0 1.0 2.0"},
    {"k,kind,v\na,Bond,1\nb,Bond,1\nc,Total Return Swap,2\n", NUMBER, "1.0 1.0 2.0"},
    {"b,k,v\nX,a,1\nX,b,2\nX,Total,3\nY,c,4\nY,Total,4\n", NUMBER ",'totals':'skip'",
     "1.0 2.0 4.0"},
    {HEADER "Total,,1214.5\n" ROWS "Average,,607.25\n", COLUMNS ",'totals':'skip'", CLEAN_ROWS},
    {HEADER "TOTAL,EUR,5\n" ROWS, COLUMNS, "TOTAL|EUR|5.0 " CLEAN_ROWS},
    {CLEAN "TOTAL,EUR,5\n", COLUMNS ",'totals':'data'", CLEAN_ROWS " TOTAL|EUR|5.0"},
    {CLEAN "Total,,5\n", COLUMNS ",'totals':'skip'", CLEAN_ROWS},
    {HEADER "\"a \"\"b\"\",\r\nc\",Zu\u0308rich,1\n", COLUMNS, "a \"b\",\nc|Zürich|1.0"},
    {HEADER "B\xf6rse,\x80,1\n", COLUMNS ",'encoding':'windows-1252'", "Börse|€|1.0"},
    {"k,v\na,1.085\nb,1.271\n", NUMBER, "1.085 1.271"},
    {"k;v\na;1.085\nb;0.857\n", NUMBER, "1.085 0.857"},
    {"k;v\na;1.085\nb;2,5\n", NUMBER, "1085.0 2.5"},
    {"k,v\na,\"1,085\"\nb,2.5\n", NUMBER, "1085.0 2.5"},
    {"k;v\na;1,085\n", NUMBER ",'decimal':'comma'", "1.085"},
    {"k;v\na;1,085\n", NUMBER ",'decimal':'point'", "1085.0"},
    {"v\n1,5\n2\n", NUMBER, "1.5 2.0"},
    {"v\n03/04/2026\n03/13/2026\n", DATE, "2026-03-04 2026-03-13"},
    {"v\n03/04/2026\n13/03/2026\n", DATE, "2026-04-03 2026-03-13"},
    {"v\n03/04/2026\n", DATE ",'date_order':'mdy'", "2026-03-04"},
    {"v\n03/03/2026\n", DATE, "2026-03-03"},
};

TEST_ROUNDS(each_row_of_data_is_kept_with_its_meaning, G_N_ELEMENTS(kept))
{
    assert_rows(kept[_i][0], kept[_i][1], kept[_i][2]);
    ck_assert_str_eq(gathered.warning, "");
}

static const char *const doubtful[][3] = {
    {CLEAN "\nDraft\n", CLEAN_ROWS, "t.csv: line 5 (\"Draft\") was taken as a footer"},
    {CLEAN "\nData as provided, unaudited\n", CLEAN_ROWS, "was taken as a footer"},
    {CLEAN "Bank of America,,\n", CLEAN_ROWS, "was taken as a footer"},
    {CLEAN ",,1214.5\n", CLEAN_ROWS, "line 4 (\"1214.5\") was taken as a total"},
    {CLEAN "Total fund,all,1214.5\n", CLEAN_ROWS,
     "line 4 (\"Total fund\") was taken as a total, not as data; give the source \"totals\""},
    {CLEAN ",,1214.51\n", CLEAN_ROWS, "line 4 (\"1214.51\") was taken as a total"},
    {CLEAN "Razem,,1214.5\n" ROWS, CLEAN_ROWS " Razem|NULL|1214.5 " CLEAN_ROWS,
     "line 4 (\"Razem\") was taken as data"},
    {CLEAN ROWS "Net,all,2429\n", CLEAN_ROWS " " CLEAN_ROWS " Net|all|2429.0",
     "holds the sum of the rows above"},
    {CLEAN "Fund,,1214.5\n", CLEAN_ROWS " Fund|NULL|1214.5", "holds the sum of the rows above"},
};

TEST_ROUNDS(a_row_in_doubt_is_never_passed_in_silence, G_N_ELEMENTS(doubtful))
{
    assert_rows(doubtful[_i][0], COLUMNS, doubtful[_i][1]);
    assert_contains(gathered.warning, doubtful[_i][2]);
}

static const char *const refused[][3] = {
    {"", COLUMNS, "t.csv: the file is empty"},
    {"Title\nName;Ccy;Value\n", COLUMNS,
     "line 2, which lacks \"Market Value\" and has: Name, Ccy, Value"},
    {"Name,Ccy,W\xe4hrung\n", COLUMNS, "is not UTF-8"},
    {"Name,Ccy,Market Value,ccy\n", COLUMNS, "the header has \"Ccy\" twice"},
    {CLEAN "MSFT,USD\n", COLUMNS, "t.csv: line 4, column \"Market Value\": the row ends before"},
    {CLEAN "MSFT", COLUMNS, "line 4, column \"Ccy\": the row ends before"},
    {CLEAN "\nBank of America,USD\n", COLUMNS, "line 5, column \"Market Value\""},
    {CLEAN "\nMSFT,USD\n", COLUMNS, "line 5, column \"Market Value\""},
    {CLEAN "Bank of America,USD\n", COLUMNS, "line 4, column \"Market Value\""},
    {HEADER "Acme Holding Corp,USD,1\n\nBank of America,USD\n", COLUMNS,
     "line 4, column \"Market Value\""},
    {HEADER "Fund: A,USD,1\nFund: B,USD\n", COLUMNS, "line 3, column \"Market Value\""},
    {CLEAN "The Bank of New York Mellon,USD\n", COLUMNS, "line 4, column \"Market Value\""},
    {CLEAN "The Bank of New York Mellon,USD,x\n", COLUMNS, "\"x\" is not a number"},
    {HEADER "Acme Corp,USD,1\nBank of America", COLUMNS, "line 3, column \"Ccy\""},
    {HEADER "MSFT,USD\n" ROWS, COLUMNS, "line 2, column \"Market Value\""},
    {CLEAN "\nSection two\n" ROWS, COLUMNS, "line 5, column \"Ccy\""},
    {CLEAN "Note: x,,\n" ROWS, COLUMNS, "line 4, column 1: \"Note: x\" reads as a note"},
    {CLEAN "MSFT,USD,1,234.50\n", COLUMNS, "line 4, column 4: the row has 4 values"},
    {"v,note\n1,\n1,234,\n", NUMBER, "line 3, column 3: the row has 3 values"},
    {CLEAN "\"MSFT,USD,1\n\"IBM\",USD,2\n", COLUMNS,
     "line 4, column 1: a value begins with a quote"},
    {CLEAN "MSFT,USD,\"1", COLUMNS, "line 4, column 3: a value begins with a quote that is never"},
    {HEADER "\"a\r\nb\",USD,1\r\nc,USD,x\r\n", COLUMNS,
     "line 4, column \"Market Value\": \"x\" is not"},
    {HEADER "B\xf6rse,EUR,1\n", COLUMNS, "line 2, column \"Name\": \"B?rse\" is not UTF-8"},
    {HEADER "\x81,EUR,1\n", COLUMNS ",'encoding':'windows-1252'", "byte 23 is not text in"},
    {CLEAN "SUM,USD,1214.5\n" ROWS, COLUMNS, "line 4 (\"SUM\") may be a total or data"},
    {CLEAN ",,1214.5\n" ROWS, COLUMNS, "line 4 (\"1214.5\") may be a total or data"},
    {CLEAN "SUM,USD,\n", COLUMNS, "line 4 (\"SUM\") looks like a total"},
    {CLEAN "SUM,USD\n", COLUMNS, "line 4, column \"Market Value\": the row ends before"},
    {CLEAN "*ST Alpha,CNY,1,234.50\n", COLUMNS, "line 4, column 4: the row has 4 values"},
    {CLEAN "\nThe Bank of New York Mellon,USD,x\n", COLUMNS, "\"x\" is not a number"},
    {CLEAN "Total,,5\n", COLUMNS, "line 4 (\"Total\") looks like a total, but is not the sum"},
    {CLEAN "Total,EUR,5\n", COLUMNS, "give the source \"totals\""},
    {"k,v\na,1.085\nb,\"1,234\"\n", NUMBER, "line 3, column \"v\": \"1,234\" can be read two ways"},
    {HEADER "Total,,1214.5\n" ROWS, COLUMNS,
     "line 2 (\"Total\") looks like the total of the rows below"},
    {HEADER "Total fund,all,1214.5\n" ROWS, COLUMNS, "the rows below; remove it"},
    {HEADER "Subtotal,USD,5\n" ROWS, COLUMNS, "line 2 (\"Subtotal\") looks like a total"},
    {CLEAN "Fund,Total,1214.5\n" ROWS, COLUMNS, "line 4 (\"Fund\") may be a total or data"},
    {CLEAN "Total,,1214.5\nAverage,,607.25\n", COLUMNS, "line 5 (\"Average\") may be a summary"},
    {"k,v,price\na,1.234,\"12,50\"\n", NUMBER, "\"1.234\" can be read two ways"},
    {"k;v\na;1\240234,5\n", NUMBER, "is not UTF-8 text; save the file as UTF-8"},
    {"k;v\na;1.085\n", NUMBER, "\"decimal\": \"point\""},
    {"v,w\n1.085,\"2,5\"\n", "'columns':{'v':'number','w':'number'}", "can be read two ways"},
    {"k;v\na;2.5\nb;2,5\n", NUMBER, "\"2,5\" and line 2's \"2.5\" disagree"},
    {"k;v\na;2.5\n", NUMBER ",'decimal':'comma'", "\"2.5\" needs the source's \"decimal\""},
    {"v\n03/04/2026\n", DATE, "\"date_order\": \"dmy\""},
    {"v\n13/04/2026\n04/13/2026\n", DATE, "the order of day and month"},
    {"v\n2026-02-30\n", DATE, "\"2026-02-30\" is not a date"},
};

TEST_ROUNDS(a_faulty_file_is_refused_with_the_place_and_the_cause, G_N_ELEMENTS(refused))
{
    assert_refused(gather(refused[_i][0], refused[_i][1]), SC_CODE_INVALID, refused[_i][2]);
    ck_assert_int_eq(
        count_entries(data_folder(), "artifacts") + count_entries(data_folder(), "scratch"), 0);
}

TEST(a_row_past_the_limit_is_refused)
{
    assert_refused(gather(textf(CLEAN "\"%s", keep(g_strnfill(2 << 20, 'x'))), COLUMNS),
                   SC_CODE_TOO_LARGE, "line 4: the row is longer than the limit of 1 MiB");
}

TEST(whole_numbers_do_not_divide_as_integers)
{
    assert_went(gather("a,b\n7,2\n", "'columns':{'a':'number','b':'number'}"));
    ck_assert_str_eq(query("select a / b from trades"), "3.5");
}

TEST(the_files_digest_size_and_time_are_told)
{
    write_source("fx/2026/310326.csv", "\ufeffv\r\n12/01/2026\r\n03/30/2026\r\n");
    shell(sources_folder(), "touch -d @1000 fx/*/*");
    assert_went(gather_file("fx/{as_of:%Y/%d%m%y}.csv", DATE));
    assert_contains(shell(sources_folder(), "sha256sum fx/*/*"), textf("%s ", gathered.file.key));
    ck_assert_uint_eq(strlen(gathered.file.key), 64);
    ck_assert_int_eq(gathered.file.bytes, 30);
    ck_assert_int_eq(gathered.modified_ns, 1000 * SC_SECOND);
}

/* Rows of odd length put every byte of one at some chunk's edge, sooner or later. */
static const char *write_long_file(void)
{
    const char *folder = scratch_folder();
    shell(folder, "{ echo 'k;v'; yes '\"é€\";1.001\r' | head -100000; echo 'z;0,5'; } > t.csv;"
                  "iconv -f utf-8 -t utf-16 t.csv > wide.csv");
    return folder;
}

TEST_ROUNDS(a_long_file_is_read_whole_though_its_last_row_settles_the_first, 2)
{
    assert_went(gather_from(
        write_long_file(), _i ? "wide.csv" : "t.csv",
        textf("'columns':{'k':'text','v':'number'}%s", _i ? ",'encoding':'utf-16'" : ""),
        ALWAYS_WANTED));
    ck_assert_str_eq(query("select k, count(*), sum(v) from trades group by 1"),
                     "z|1|0.5 é€|100000|100100000.0");
}

TEST(reading_stops_when_it_is_not_wanted)
{
    assert_refused(gather_from(write_long_file(), "t.csv", NUMBER, wanted_for(&(int){2})),
                   SC_CODE_UNAVAILABLE, "no longer wanted");
}

static bool append_once(const void *folder)
{
    static bool appended;
    if (!appended)
        shell(folder, "printf MSFT,USD,1 >> t.csv");
    appended = true;
    return true;
}

TEST(a_file_that_changes_while_it_is_read_is_left_for_another_attempt)
{
    const char *folder = scratch_folder();
    write_file(textf("%s/t.csv", folder), CLEAN);
    assert_refused(gather_from(folder, "t.csv", COLUMNS, (struct wanted){append_once, folder}),
                   SC_CODE_UNAVAILABLE, "changed while it was being read");
}

TEST(a_file_is_not_read_until_it_has_settled)
{
    write_source("t.csv", CLEAN);
    assert_refused(gather_file("t.csv", COLUMNS ",'settle':'10m'"), SC_CODE_CONFLICT,
                   "t.csv: it is still being written: it has changed within the last 10m");
    shell(sources_folder(), "touch -d tomorrow t.csv");
    assert_refused(gather_file("t.csv", COLUMNS ",'settle':'10m'"), SC_CODE_CONFLICT,
                   "has changed");
    WAIT_UNTIL(gather_file("t.csv", COLUMNS ",'settle':'100ms'"));
    shell(sources_folder(), "touch -d '-11 minutes' t.csv");
    assert_went(gather_file("t.csv", COLUMNS ",'settle':'10m'"));
}

TEST(only_plain_files_inside_the_sources_folder_are_read)
{
    const char *outer = scratch_folder(), *folder = textf("%s/link", outer);
    write_file(textf("%s/in/real.csv", outer), CLEAN);
    write_file(textf("%s/in-other/secret.csv", outer), CLEAN);
    shell(outer,
          "ln -s in link; cd in; ln -s \"$PWD/real.csv\" near.csv; ln -s ../in-other up;"
          "ln -s ../in-other/secret.csv far.csv; mkfifo pipe; mkdir dir; truncate -s 3G huge");
    assert_went(gather_from(folder, "near.csv", COLUMNS, ALWAYS_WANTED));
    const struct {
        const char *file;
        enum sc_code code;
        const char *message;
    } cases[] = {
        {"far.csv", SC_CODE_INVALID, "far.csv: it leads out of the sources folder"},
        {"up/secret.csv", SC_CODE_INVALID, "leads out"},
        {"pipe", SC_CODE_INVALID, "a pipe"},
        {"dir", SC_CODE_INVALID, "a folder"},
        {"huge", SC_CODE_TOO_LARGE, "2 GiB"},
        {"{as_of}.csv", SC_CODE_NOT_FOUND, "2026-03-31.csv: there is no such file"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(gather_from(folder, cases[i].file, COLUMNS, ALWAYS_WANTED), cases[i].code,
                       cases[i].message);
}

TEST(a_mangled_file_is_read_or_refused_and_leaves_no_scratch)
{
    static const char noise[] = ",;\t\"\r\n\n.-(%:/ 01aT\xc2\xa0\xef";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 100; round++) {
        char text[] =
            "T\nk,v,d\n\"a,b\",\"1,234.5\",3/4/26\nc,(2),31 Mar 2026\nTotal,1232.5,\n\nA b\n";
        for (int i = g_rand_int_range(random, 1, 5); i > 0; i--)
            text[g_rand_int_range(random, 0, sizeof text - 1)] =
                noise[g_rand_int_range(random, 0, sizeof noise - 1)];
        if (gather(text, "'columns':{'k':'text','v':'number','d':'date'}"))
            ck_assert_str_eq(query("select count(*) from trades"), textf("%d", (int)gathered.rows));
        else
            ck_assert_int_eq(error.code, SC_CODE_INVALID);
    }
    ck_assert_int_eq(count_entries(data_folder(), "scratch"), 0);
}

static const char *const published[][4] = {
    {"IVV_holdings.csv",
     "'Ticker':'text','Market Value':'number','Weight (%)':'number','Accrual Date':'date'",
     "count(*), printf('%.2f', sum(market_value))", "507|305606258188.73"},
    {"EXSA_holdings.csv", "'Name':'text','Marktwert':'number','Kurs':'number','Börse':'text'",
     "count(börse), printf('%.2f', sum(marktwert))", "613|6336011841.97"},
    {"eurofxref-hist.csv", "'Date':'date','USD':'number','CYP':'number','CZK':'number'",
     "count(*), max(date), usd, cyp, czk", "6983|2026-04-13|1.1684|NULL|24.378"},
};

TEST_ROUNDS(published_files_give_their_totals_where_present, G_N_ELEMENTS(published))
{
    const char *folder = published_path("csv");
    if (!folder)
        return;
    assert_went(gather_from(folder, published[_i][0], textf("'columns':{%s}", published[_i][1]),
                            ALWAYS_WANTED));
    ck_assert_str_eq(query(textf("select %s from trades", published[_i][2])), published[_i][3]);
    ck_assert_str_eq(gathered.warning, "");
}
