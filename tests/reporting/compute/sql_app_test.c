#include <unistd.h>

#include "reporting/artifacts/tarball.h"
#include "reporting/compute/output.h"
#include "reporting/compute/sql_app.h"
#include "tests/reporting/compute/helpers.h"
#include "tests/support/database.h"
#include "tests/support/doc.h"

static struct sc_error error;

static void enter_folder(void)
{
    ck_assert_int_eq(chdir(scratch_folder()), 0);
}

static bool run_within(const struct sql_limits *limits, const char *members)
{
    write_file(SQL_APP_COMMAND,
               workunit_command(keep(g_strnfill(ARTIFACT_KEY_LENGTH, '0')), members));
    return sql_app_run(limits, &error);
}

static bool run(const char *members)
{
    return run_within(&(struct sql_limits){sandbox_limits, SQL_OUTPUT_BYTES_MAX}, members);
}

static const char *results(void)
{
    g_autoptr(store_t) store = open_store(scratch_folder());
    struct artifact output;
    assert_went(tarball_store(store, &(struct tarball_entry){OUTPUT_RESULTS, OUTPUT_RESULTS}, 1,
                              ALWAYS_WANTED, &output, &error));
    return output_text(store, output.key);
}

static const char *const answered[][2] = {
    {"'z':'select ccy, sum(value) v from trades where id > `007` group by 1',"
     "'by-day':'select :as_of day, count(*) n from z; -- done'",
     "z(ccy:text,v:number) CHF|2 USD|0.10000000000000001\nby-day(day:text,n:number) 2026-03-31|2"},
    {"'trades':'select id from trades limit 1','n':'select count(*) n from trades'",
     "trades(id:text) 007\nn(n:number) 1"},
    {"'a':{'sql':'select 1 x','keep':false},'trades':{'sql':'select x + 1 x from a','keep':false},"
     "'q':'select * from a, trades'",
     "q(x:number,x_2:number) 1|2"},
    {"'none':'select id, value from trades where 0'", "none(id:text,value:text)"},
    {"'q':'select 1 a, 2 A, 3 a_2, 4 [x\\\"y]'",
     "q(a:number,A_2:number,a_2_2:number,x\"y:number) 1|2|3|4"},
    {"'q':'select 0.1 + 0.2 r, 9007199254740993 i, `1.0` t, null n'",
     "q(r:number,i:number,t:text,n:text) 0.30000000000000004|9007199254740993|1.0|NULL"},
    {"'q':'" ENDLESS
     "select sum(x) s, total(x) t, avg(x) a from (select 0.1 x from n limit 10000)'",
     "q(s:number,t:number,a:number) 1000|1000|0.10000000000000001"},
    {"'q':'select sum(null) s, total(null) t, avg(null) a, sum(9007199254740993) i'",
     "q(s:text,t:number,a:text,i:number) NULL|0|NULL|9007199254740993"},
    {"'q':'select sum(value) over w s, avg(value) over w a from json_each(`[1e20,1,2,null,null]`)"
     " window w as (order by key rows 1 preceding)'",
     "q(s:number,a:number) 1e+20|1e+20 1e+20|5e+19 3|1.5 2|2 NULL|NULL"},
    {"'q':'select 1 m union all select `x`'", "q(m:text) 1 x"},
    {"'a':'select 1 a','q':'select sum(value) s, sqrt(4) r from json_each(`[1,2]`)'",
     "a(a:number) 1\nq(s:number,r:number) 3|2"},
    {"'q':'" ENDLESS "select i from n limit 2'", "q(i:number) 1 2"},
};

TEST_ROUNDS(each_query_gives_a_table_of_exact_values, G_N_ELEMENTS(answered))
{
    enter_folder();
    write_file("Input/trades.csv", TRADES_CSV);
    assert_went(run(textf("'queries':{%s}", answered[_i][0])));
    ck_assert_str_eq(results(), answered[_i][1]);
}

static const char *const refused[][2] = {
    {"select valeu from trades", "query \"q\": no such column: valeu (trades has id, ccy, value)"},
    /* Our advice is "and single ones a text"; a later SQLite has its own, on "single-quotes". */
    {"select sum(\\\"valeu\\\") from trades", " single"},
    {"select * from trades, rates", "no such table: rates (the tables are: first, trades)"},
    {"select stdev(1)",
     "no such function: stdev (beside SQLite's own there are aggregates such as"},
    {"select 1; select 2", "more than one statement"},
    {"select 1; drop table first", "more than one statement"},
    {"select :asof", "unknown parameter :asof"},
    {"select sum(9223372036854775807) from trades", "integer overflow"},
    {"select sum(`1.234,50`)", "cannot add up the text \"1.234,50\""},
    {"select 1e999 big", "column \"big\" holds an infinite number"},
    {"select x`00` b", "holds a blob"},
    {"select cast(x`ff` as text) t", "not UTF-8"},
    {"-- nothing", "a query is a SELECT"},
    {"attach `other.db` as other", "not authorized"},
    {"vacuum into `other.db`", "not authorized"},
    {"pragma database_list", "not authorized"},
    {"select * from pragma_database_list", "not authorized"},
    {"select load_extension(`other.db`)", "not authorized"},
    {"delete from first returning *", "not authorized"},
    {"create table other as select 1", "not authorized"},
    {"commit", "not authorized"},
    {"select * from dbstat", "no such table"},
};

TEST_ROUNDS(a_query_that_is_wrong_or_does_more_than_read_is_refused, G_N_ELEMENTS(refused))
{
    enter_folder();
    write_file("Input/trades.csv", TRADES_CSV);
    assert_refused(
        run(textf("'queries':{'first':'select 1 from trades','q':'%s'}", refused[_i][0])),
        SC_CODE_INVALID, refused[_i][1]);
    ck_assert(!g_file_test("other.db", G_FILE_TEST_EXISTS));
}

static const struct {
    struct sql_limits limits;
    const char *sql, *message;
} runaways[] = {
    {{{50 * SC_MILLISECOND, 1 << 30}, 1 << 30}, "select count(*) from n", "limit of 50ms"},
    {{{SC_HOUR, 8 << 20}, 1 << 30}, "select hex(zeroblob(6000000)) from n", "8 MiB of memory"},
    {{{SC_HOUR, 1 << 30}, 1 << 20}, "select printf(`%900d`, i) from n", "limit of 1 MiB"},
};

TEST_ROUNDS(a_runaway_query_stops_at_a_limit, G_N_ELEMENTS(runaways))
{
    enter_folder();
    assert_refused(run_within(&runaways[_i].limits,
                              textf("'queries':{'q':'" ENDLESS "%s'}", runaways[_i].sql)),
                   SC_CODE_TOO_LARGE, runaways[_i].message);
    assert_contains(error.message, "query \"q\"");
}

static const char *const declared_at[] = {"Input/in/2026-03-31.csv", "Input/2026-03-31.csv",
                                          "Input/trades.csv"};

TEST_ROUNDS(a_csv_file_takes_its_columns_from_the_definition, G_N_ELEMENTS(declared_at))
{
    enter_folder();
    write_file(declared_at[_i], "A title\nId;Value\n1;1.234\n");
    write_file("Input/unread.csv", "a\n1\nx\n");
    assert_went(run("'queries':{'q':'select * from trades'},'tables':{"
                    "'trades':{'file':'in/{as_of}.csv','decimal':'comma',"
                    "          'columns':{'Id':'text','Value':'number'}},"
                    "'market_data':{'file':'absent.csv','columns':{'a':'text'}}}"));
    ck_assert_str_eq(results(), "q(id:text,value:number) 1|1234");
}

TEST(the_manuals_manifest_declares_a_table)
{
    enter_folder();
    write_file("Input/tables.json", doc_block("doc/compute.org", "manifest"));
    write_file("Input/desk limits.csv", "Desk,Limit,Other\n12,\"1,000\",x\n");
    assert_went(run("'queries':{'q':'select * from limits'}"));
    ck_assert_str_eq(results(), "q(desk:text,limit:number) 12|1000");
}

TEST(a_csv_file_that_nothing_declares_shows_its_own_types)
{
    enter_folder();
    write_file("Input/FX Rates.CSV", "Code;Day;Rate\n01;31.03.2026;1,5\n12;-;N/A\n");
    write_file("Input/._FX Rates.CSV", "\x05\x16");
    assert_went(run("'queries':{'q':'select * from fx_rates'}"));
    ck_assert_str_eq(results(), "q(code:text,day:text,rate:number) 01|2026-03-31|1.5 12|NULL|NULL");
}

static const char *const bad_files[][3] = {
    {"Input/t.csv", "v\n1\nabout 2\n", "number on line 2 and none on line 3; declare its columns"},
    {"Input/t.csv", "k,v\na,1\nb\n", "Input/t.csv: line 3, column \"v\""},
    {"Input/t.csv", "k,v\na,1\nb,2\n,3\n", "line 4 (\"3\") was taken as a total"},
    {"Input/t.sqlite", "no database, though long enough to be one", "Input/t.sqlite: file is not"},
    {"Input/tables.json", "{\"t\":{\"file\":\"../x\",\"columns\":{}}}",
     "tables.json: t.file: must"},
    {"Input/tables.json", "[]", "must be an object"},
};

TEST_ROUNDS(a_faulty_file_in_a_package_is_named, G_N_ELEMENTS(bad_files))
{
    enter_folder();
    write_file(bad_files[_i][0], bad_files[_i][1]);
    assert_refused(run("'queries':{'q':'select * from t'}"), SC_CODE_INVALID, bad_files[_i][2]);
}

static void make_database(const char *path, const char *sql)
{
    g_mkdir_with_parents("Input", 0700);
    sql_change(path, sql);
}

TEST(a_sqlite_file_made_elsewhere_gives_its_tables_and_views)
{
    enter_folder();
    make_database("Input/it's 100%?.db", "pragma journal_mode = wal; create table t(v);"
                                         "insert into t values (5);"
                                         "create view doubled as select 2 * sum(v) w from t");
    assert_went(run("'queries':{'q':'select * from t, doubled'}"));
    ck_assert_str_eq(results(), "q(v:number,w:number) 5|10");
}

TEST(a_view_misreads_text_no_more_than_a_query)
{
    enter_folder();
    make_database("Input/a.sqlite", "create table t(v); insert into t values ('1,234.50');"
                                    "create view other as select rowid + 1 n from t;"
                                    "create view doubled as select v * 2 w from t");
    assert_refused(run("'queries':{'q':'select * from doubled'}"), SC_CODE_INVALID,
                   "cannot calculate with the text \"1,234.50\"");
}

TEST(a_sqlite_file_is_read_with_its_write_ahead_log)
{
    enter_folder();
    make_database("live.db", "pragma journal_mode = wal; create table t(v)");
    g_autoptr(sqlite3) live = NULL;
    sqlite3_open("live.db", &live);
    ck_assert_int_eq(sqlite3_exec(live, "insert into t values (5)", NULL, NULL, NULL), SQLITE_OK);
    shell(".", "cp live.db* Input");
    assert_went(run("'queries':{'q':'select * from t'}"));
    ck_assert_str_eq(results(), "q(v:number) 5");
}

TEST(a_view_can_do_no_more_than_a_query)
{
    enter_folder();
    make_database("Input/a.sqlite", "create view v as select load_extension('x')");
    assert_refused(run("'queries':{'q':'select * from v'}"), SC_CODE_INVALID, "unsafe use");
}

TEST(a_table_in_two_files_is_refused)
{
    enter_folder();
    make_database("Input/a.sqlite", "create table t(v)");
    make_database("Input/b.sqlite", "create table T(v)");
    assert_refused(run("'queries':{'q':'select * from t'}"), SC_CODE_INVALID,
                   "Input/b.sqlite: the table T is in Input/a.sqlite too");
}
