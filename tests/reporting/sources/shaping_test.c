/* What a source's members make of its rows: as, unpivot, where, tolerate and allow_empty. */
#include "tests/reporting/sources/helpers.h"
#include "tests/support/published.h"

#define COLUMNS "'columns':{'Book':'text','Day':'date','Amount':'number'}"
#define HEADER "Book,Day,Amount\n"
#define BOOKS HEADER "B,2026-03-31,1\nA,2026-04-01,2\n,2026-03-29,4\nA,2026-03-30,8\n"
#define WIDE "'columns':{'Date':'date'},'unpivot':{'name':'Currency','value':'Rate'}"

TEST(a_column_can_be_renamed_so_that_two_of_one_sql_name_can_be_read)
{
    assert_went(gather("Marktwert;Weight;Weight (%)\n1.234,50;2;3\n",
                       "'columns':{'Marktwert':{'type':'number','as':'Market Value'},"
                       "'Weight':'number','Weight (%)':{'type':'number','as':'share'}}"));
    ck_assert_str_eq(query("select market_value, weight, share from trades"), "1234.5|2.0|3.0");
}

/* ---- unpivot ---- */

static const char *const unpivoted[][3] = {
    {"Date,USD,CYP,JPY,\n2026-03-31,1.1684,N/A,186.75,\n2026-03-30,1.171,0.5,,\n", WIDE,
     "2026-03-31|USD|1.1684 2026-03-31|JPY|186.75 2026-03-30|USD|1.171 2026-03-30|CYP|0.5"},
    {"Rates\n\nUSD;date ;JPY\n1.171;31.03.2026;186,75\n1,5;30.03.2026;-\nSource: us\n", WIDE,
     "2026-03-31|USD|1171.0 2026-03-31|JPY|186.75 2026-03-30|USD|1.5"},
    {"Date,usd,Note,Jpy\n2026-03-31,1.5,late,2\n",
     "'columns':{'Date':'date'},'unpivot':{'columns':['JPY','USD']}",
     "2026-03-31|JPY|2.0 2026-03-31|USD|1.5"},
    {"Ticker,03/04/2026,03/13/2026\nX,AA,B\n",
     "'columns':{'Ticker':'text'},'unpivot':{'name':{'as':'day','type':'date'},"
     "'value':{'as':'rating','type':'text'}}",
     "X|2026-03-04|AA X|2026-03-13|B"},
};

TEST_ROUNDS(a_wide_file_gives_a_row_for_each_value, G_N_ELEMENTS(unpivoted))
{
    assert_went(gather(unpivoted[_i][0], unpivoted[_i][1]));
    ck_assert_str_eq(query("select * from trades"), unpivoted[_i][2]);
    ck_assert_str_eq(query("select count(*) from trades"), textf("%d", (int)gathered.rows));
    ck_assert_str_eq(gathered.warning, "");
}

TEST(the_ecbs_history_unpivots_as_it_is_where_present)
{
    const char *folder = published_path("csv");
    if (!folder)
        return;
    assert_went(gather_from(folder, "eurofxref-hist.csv", WIDE, ALWAYS_WANTED));
    ck_assert_str_eq(query("select count(distinct date), count(distinct currency) from trades"),
                     "6983|41");
    ck_assert_str_eq(textf("%s\n", query("select count(*), printf('%.2f', sum(rate)) from trades")),
                     shell(folder, "awk -F, 'NR > 1 { for (i = 2; i < NF; i++) if ($i != \"N/A\")"
                                   " { n++; sum += $i } } END { printf \"%d|%.2f\\n\", n, sum }'"
                                   " eurofxref-hist.csv"));
    ck_assert_str_eq(gathered.warning, "");
}

/* ---- where ---- */

static const char *const scopes[][2] = {
    {"book in (`A`, `B`)", "1.0 2.0 8.0"},
    {"book = :book and day <= :as_of -- a comment", "8.0"},
    {"book is null or amount > 4", "4.0 8.0"},
    {"day = (select max(day) from trades where day < :as_of)", "8.0"},
};

TEST_ROUNDS(a_scope_keeps_its_rows_in_order_and_counts_the_rest, G_N_ELEMENTS(scopes))
{
    assert_went(gather(BOOKS, textf(COLUMNS ",'where':'%s'", scopes[_i][0])));
    ck_assert_str_eq(query("select amount from trades"), scopes[_i][1]);
    ck_assert_str_eq(query("select count(*) from trades"), textf("%d", (int)gathered.rows));
    ck_assert_int_eq(gathered.rows + gathered.out_of_scope, 4);
    ck_assert_str_eq(query("select group_concat(type) from pragma_table_info('trades')"),
                     "TEXT,TEXT,REAL");
}

/* ---- tolerate ---- */

TEST_ROUNDS(tolerated_rows_are_left_out_and_listed, 2)
{
    assert_went(
        gather(HEADER "A,2026-03-31,1\nA,31/02/2026,2\nA,2026-03-31\nNote: x,,\n"
                      "A,2026-03-31,#N/A\nA,2026-03-31,16\nTotal,,99\n",
               _i ? COLUMNS ",'tolerate':4,'where':'book = :book'" : COLUMNS ",'tolerate':4"));
    ck_assert_str_eq(query("select amount from trades"), "1.0 16.0");
    ck_assert_int_eq(gathered.left_out, 4);
    ck_assert_str_eq(query("select line, row from \"trades left out\" order by line"),
                     "3|A | 31/02/2026 | 2 4|A | 2026-03-31 5|Note: x 6|A | 2026-03-31 | #N/A");
    ck_assert_str_eq(query("select reason from \"trades left out\" where line = 6"),
                     "line 6, column \"Amount\": \"#N/A\" is not a number");
    assert_contains(gathered.warning, "t.csv: 4 rows were left out, the first at line 3, column");
}

TEST(a_file_that_is_read_twice_lists_its_bad_row_once)
{
    assert_went(gather(HEADER "A,03/04/2026,1\nA,x,2\nA,03/13/2026,4\n", COLUMNS ",'tolerate':1"));
    ck_assert_str_eq(query("select day from trades"), "2026-03-04 2026-03-13");
    ck_assert_str_eq(query("select line from \"trades left out\""), "3");
}

TEST(tolerance_that_is_not_needed_changes_nothing)
{
    assert_went(gather(BOOKS, COLUMNS));
    struct artifact strict = gathered.artifact;
    assert_went(gather(BOOKS, COLUMNS ",'tolerate':5"));
    ck_assert_str_eq(gathered.artifact.key, strict.key);
    ck_assert_str_eq(gathered.warning, "");
}

/* ---- Emptiness, and other faults ---- */

static const char *const empty[][3] = {
    {"", "", "t.csv: the file is empty"},
    {HEADER, "", "t.csv: it has no rows; if that can be right, give the source \"allow_empty\""},
    {BOOKS, ",'where':'book = `Z`'", "the scope is empty: \"where\" holds for none of its 4 rows"},
    {HEADER "A,x,1\n", ",'tolerate':1", "it has no good row: 1 row was left out, at line 2"},
};

TEST_ROUNDS(an_empty_source_or_scope_fails_unless_it_is_allowed, G_N_ELEMENTS(empty))
{
    assert_refused(gather(empty[_i][0], textf(COLUMNS "%s", empty[_i][1])), SC_CODE_INVALID,
                   empty[_i][2]);
    assert_went(gather(empty[_i][0], textf(COLUMNS ",'allow_empty':true%s", empty[_i][1])));
    ck_assert_str_eq(query("select count(*), sum(amount) from trades"), "0|NULL");
}

static const char *const refused[][3] = {
    {"Date,USD,JPY\n2026-03-31,1,x\n", WIDE, "line 2, column \"JPY\": \"x\" is not a number"},
    {"Date,USD,USD\n2026-03-31,1,2\n", WIDE, "line 1: the header has \"USD\" twice"},
    {"Date,A,B,Total\n2026-03-31,1,2,3\n", WIDE, "\"Total\" may be the total of the others"},
    {"Date,USD\n46112,1\n", WIDE, "a spreadsheet's count of days"},
    {"Date,\n2026-03-31,\n", WIDE, "none is left to unpivot"},
    {"Date,W\xe4hrung\n2026-03-31,1\n", WIDE, "the header is not UTF-8"},
    {"Date,USD\n2026-03-31,1\n", "'columns':{'Date':'date'},'unpivot':{'columns':['JPY']}",
     "which lacks \"JPY\""},
    {BOOKS, COLUMNS ",'where':'desk = 1'", "t.csv: where: no such column: desk"},
    {BOOKS, COLUMNS ",'where':'book = \\'A\\''", "where: no such column: "},
    {BOOKS, COLUMNS ",'where':'has(book, `A`)'", "has() takes a list"},
    {BOOKS "A,x,1\nA,y,1\n", COLUMNS ",'tolerate':1",
     "more rows are bad than the 1 that the source tolerates: line 7, column \"Day\""},
    /* Tolerance is for a bad row, and not for a file whose meaning is in doubt. */
    {HEADER "A,03/04/2026,1\nA,03/13/2026,x\n", COLUMNS ",'tolerate':9", "can be read two ways"},
    {HEADER "A,13/04/2026,1\nA,04/13/2026,1\n", COLUMNS ",'tolerate':9", "disagree about"},
    {BOOKS "\"A,2026-03-31,1\nB,2026-03-31,1\n", COLUMNS ",'tolerate':9", "is never closed"},
};

TEST_ROUNDS(what_cannot_be_shaped_is_refused_with_its_cause, G_N_ELEMENTS(refused))
{
    assert_refused(gather(refused[_i][0], refused[_i][1]), SC_CODE_INVALID, refused[_i][2]);
}
