/* Queries across dates, and diffs. */
#include "tests/reporting/reports.h"

#define COUNTING "with recursive n (i) as (values (1) union all select i + 1 from n where i < %d) "

/* Defines the report `r` anew, and gives the id of a completed instance. */
static const char *produce(struct world *world, const char *as_of, const char *queries)
{
    define(world, textf("{'name':'r'," TRADES ",'app':'sql','queries':{%s}}", queries));
    return await_end(world, trigger_with(world, "r", as_of, ""), "completed");
}

/* ---- Queries ---- */

static const char *query_of(const char *sql)
{
    return json("{'definition':'r','sql':'%s'}", sql);
}

static const char *rows(struct world *world, const char *sql)
{
    return json_at(world_ok(world, SC_REPORT_SUBJECT_RESULTS_QUERY, query_of(sql)), "/rows");
}

TEST(a_table_has_the_current_rows_of_every_date_and_the_columns_of_every_version)
{
    g_autoptr(world_t) world = reports_open(NULL);
    produce(world, "2026-03-30", "'t':'select `stale` k, 0 v'");
    produce(world, "2026-03-31",
            "'t':'select 3.5 V, `007` k, :as_of as_of, 9 new','u':'select 1 one'");
    const char *id = produce(world, "2026-03-30", "'T':'select `a` k, 1 v, `x` old'");
    const char *answer =
        world_ok(world, SC_REPORT_SUBJECT_RESULTS_QUERY, query_of("select * from t"));
    assert_json(answer, "/columns", "['as_of','V','k','own_as_of','new','old']");
    assert_json(
        answer, "/rows",
        "[['2026-03-30',1,'a',null,null,'x'],['2026-03-31',3.5,'007','2026-03-31',9,null]]");
    assert_json(rows(world, "select * from u where as_of = :as_of"), "", "[['2026-03-31',1]]");
    assert_json(rows(world, "select report_instance_id, version from report_instances limit 1"), "",
                textf("[['%s',3]]", id));
}

TEST(conditions_on_as_of_give_the_right_dates_and_open_no_others)
{
    static const char *const cases[][2] = {
        {"as_of > `2026-03-02`", "3"},
        {"as_of >= `2026-03-02`", "2,3"},
        {"as_of between `2026-03-02` and `2026-03-02`", "2"},
        {"as_of in (`2026-03-03`, `2026-03-02`, `2030`)", "2,3"},
        {"as_of = `2026-03-03` or as_of >= `2026-03-02`", "2,3"},
        {"as_of < `2026-03-03` and as_of > `2026-03-01T`", "2"},
    };
    g_autoptr(world_t) world = reports_open(NULL);
    const char *first = produce(world, "2026-03-01", "'t':'select 1 day'");
    produce(world, "2026-03-02", "'t':'select 2 day'");
    produce(world, "2026-03-03", "'t':'select 3 day'");
    ck_assert_int_eq(
        remove(textf("%s/artifacts/%s", world->data, text_at(report(world, first), "/results"))),
        0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_str_eq(
            text_at(
                rows(world,
                     textf("select group_concat(day) from (select day from t where %s order by 1)",
                           cases[i][0])),
                "/0/0"),
            cases[i][1]);
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_RESULTS_QUERY,
                                  query_of("select * from t"), "invalid"),
                    "as of 2026-03-01: cannot read artifact");
}

/* Row by row against all rows, either of the first two would run past the limit. */
TEST(large_days_are_joined_and_a_long_answer_comes_in_pages)
{
    enum { ROWS = 30000 };
    g_autoptr(world_t) world = reports_open(NULL);
    produce(world, "2026-03-30", textf("'t':'" COUNTING "select i k, i v from n'", ROWS));
    produce(world, "2026-03-31", textf("'t':'" COUNTING "select i k, i + 2 v from n'", ROWS));
    assert_json(rows(world, "select sum(a.v - b.v) from t a join t b on a.k = b.k and b.as_of = "
                            "date(a.as_of, `-1 day`)"),
                "", "[[60000]]");
    assert_json(rows(world, "select sum(v - (select v from t b where b.k = a.k and b.as_of = "
                            "`2026-03-30`)) from t a where as_of = :as_of"),
                "", "[[60000]]");

    struct finished ctl =
        world_ctl(world, ARGS("report", "query", "r", "select * from t", "--json"));
    ck_assert_int_eq(count_at(ctl.out, "/rows"), ROWS + ROWS);
    assert_json(ctl.out, "/rows/59999", "['2026-03-31',30000,30002]");
}

TEST(a_query_only_reads_and_its_faults_are_named)
{
    static const char *const cases[][2] = {
        {"delete from report_instances", "not authorized"},
        {"attach `:memory:` as other", "not authorized"},
        {"select * from instances", "the tables are: report_instances, t"},
        {"select :scale", "unknown parameter :scale"},
        {"select 1e999 big", "\"big\" holds an infinite number"},
    };
    g_autoptr(world_t) world = reports_open(NULL);
    assert_contains(
        world_refused(world, SC_REPORT_SUBJECT_RESULTS_QUERY, query_of("select 1"), "not_found"),
        "no report definition");
    produce(world, AS_OF, "'t':'select 1 one'");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(
            world_refused(world, SC_REPORT_SUBJECT_RESULTS_QUERY, query_of(cases[i][0]), "invalid"),
            cases[i][1]);
    world_refused(world, SC_REPORT_SUBJECT_RESULTS_QUERY,
                  query_of(textf(COUNTING "select 1 from n", 1000001)), "too_large");
    assert_contains(
        world_refused(world, SC_REPORT_SUBJECT_RESULTS_QUERY,
                      query_of("select x, x, x, x, x from (select hex(zeroblob(7e6)) x)"),
                      "too_large"),
        "a row is past the limit");
    world_refused(world, SC_REPORT_SUBJECT_RESULTS_QUERY, json("{'cursor':'old'}"), "not_found");
}

TEST(an_endless_query_holds_up_neither_other_requests_nor_the_servers_stop)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *id = produce(world, AS_OF, "'t':'select 1 one'");
    const char *endless = query_of(textf(COUNTING "select count(*) from n", INT32_MAX));
    ck_assert_int_eq(natsConnection_PublishRequestString(
                         world->nats, SC_REPORT_SUBJECT_RESULTS_QUERY, "test.unheard", endless),
                     NATS_OK);
    assert_json(rows(world, "select one from t"), "", "[[1]]");
    ck_assert_str_eq(state_of(world, id), "completed");
    world_stop_server(world);
}

/* ---- Diffs ---- */

static const char *diff_of(const char *from, const char *to, const char *more)
{
    return json("{'from':'%s','to':'%s'%s}", from, to, more);
}

static const char *diff(struct world *world, const char *from, const char *to, const char *more)
{
    return world_ok(world, SC_REPORT_SUBJECT_RESULTS_DIFF, diff_of(from, to, more));
}

#define POSITIONS(values, more)                                                                    \
    "'t':'select :as_of day, column3 value, column1 book, column2 tenor" more                      \
    " from (values " values ")'"

TEST(a_diff_names_the_inputs_tables_columns_and_rows_that_moved)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *from =
        produce(world, "2026-03-30",
                POSITIONS("(`A`, 1, 0.1), (`A`, 2, 5.0), (`B`, 1, 7.5), (null, 1, 1)",
                          ", 1 gone") ",'old':'select 1'");
    put_source(world, "trades.csv", "Book,Amount\nA,1\n");
    const char *to =
        produce(world, "2026-03-31",
                POSITIONS("(null, 1, 1), (`C`, 1, 2.5), (`A`, 2, 5), (`A`, 1, 0.3)", ""));
    const char *answer = diff(world, from, to, "");
    assert_json(answer, "/to/version", "2");
    assert_json(answer, "/inputs_removed/0/rows", "3");
    assert_json(answer, "/inputs_added/0/rows", "1");
    assert_json(
        answer, "/tables",
        "[{'name':'t','rows_from':4,'rows_to':4,'key':['book','tenor'],'columns_added':[],"
        "'columns_removed':['gone'],'added':1,'removed':1,'changed':1,'unchanged':2,'listed':3},"
        "{'name':'old','rows_from':1,'rows_to':null}]");
    assert_json(answer, "/changes",
                "[{'table':'t','change':'changed','key':{'book':'A','tenor':1},"
                "'cells':[{'column':'value','from':0.1,'to':0.3,'difference':0.2}]},"
                "{'table':'t','change':'removed','key':{'book':'B','tenor':1},"
                "'cells':[{'column':'value','from':7.5,'to':null,'difference':null}]},"
                "{'table':'t','change':'added','key':{'book':'C','tenor':1},"
                "'cells':[{'column':'value','from':null,'to':2.5,'difference':null}]}]");

    assert_json(diff(world, from, to, ",'tolerance':0.2"), "/tables/0/changed", "0");
    assert_json(diff(world, to, to, ""), "/changes", "[]");
    assert_json(diff(world, to, to, ""), "/inputs_added", "[]");
    assert_json(diff(world, from, to, ",'keys':{'t':['VALUE']}"), "/tables/0/added", "2");
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_RESULTS_DIFF,
                                  diff_of(from, to, ",'keys':{'t':['book']}"), "invalid"),
                    "{\"book\":\"A\"}");
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_RESULTS_DIFF,
                                  diff_of(from, to, ",'keys':{'t':['gone']}"), "invalid"),
                    "\"gone\"");
    world_refused(world, SC_REPORT_SUBJECT_RESULTS_DIFF, diff_of(from, to, ",'table':'q'"),
                  "not_found");
}

TEST(equal_rows_are_counted_and_tables_of_one_row_or_none_need_no_key)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *from = produce(world, AS_OF,
                               "'same':'values (1), (1), (1), (2)','one':'select 9007199254740992 "
                               "n','none':'select 1 a where 0'");
    const char *to = produce(world, AS_OF,
                             "'same':'values (2), (1), (2)','one':'select 9007199254740993 "
                             "n','none':'select 1 b where 0'");
    const char *answer = diff(world, from, to, "");
    assert_json(answer, "/tables/0/removed", "2");
    assert_json(answer, "/tables/0/added", "1");
    assert_json(answer, "/changes/3/cells",
                "[{'column':'n','from':9007199254740992,'to':9007199254740993,'difference':1}]");
    assert_json(answer, "/tables/2/columns_added", "['b']");
}

/* Of 1 to 21000, the multiples of 3 are only in the second, and those of 7 only in the first. */
TEST(a_large_diff_counts_every_row_and_lists_as_many_as_asked)
{
    g_autoptr(world_t) world = reports_open(NULL);
    produce(world, "2026-03-30",
            textf("'t':'" COUNTING "select `k` || i k, i * 0.5 v from n where i %% 3'", 21000));
    produce(world, "2026-03-31",
            textf("'t':'" COUNTING
                  "select `k` || i k, i * 0.5 + i %% 2 v from n where i %% 7 order by -i'",
                  21000));
    const char *const *arguments = ARGS("report", "diff", "r@2026-03-30", "r@2026-03-31");
    const char *text = world_ctl(world, arguments).out;
    assert_contains(text,
                    "6000 rows added, 2000 rows removed, 6000 rows changed, 6000 rows unchanged");
    assert_contains(text, "And 13900 more");
    const char *all =
        world_ctl(world, args_join(arguments, ARGS("--limit", "14000", "--json"))).out;
    ck_assert_int_eq(count_at(all, "/changes"), 14000);
}
