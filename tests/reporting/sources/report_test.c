/* Sources within whole reports, on a real server. */
#include <fcntl.h>
#include <utime.h>

#include "reporting/artifacts/file.h"
#include "reporting/sources/source.h"
#include "tests/reporting/reports.h"
#include "tests/support/doc.h"

#define PAGE "doc/sources.org"
#define AMOUNTS "'columns':{'Book':'text','Amount':'number'}"
#define ROWS "Book,Amount\nA,1\nB,2\n"

/* Sums the trades. */
static const char *start(struct world *world, const char *name, const char *members)
{
    define(world, textf("{'name':'%s','concurrency_policy':'allow'," TOTAL ",%s}", name, members));
    return trigger(world, name);
}

static void assert_fails(struct world *world, const char *id, const char *step, const char *message)
{
    assert_contains(failure_of(ended_report(world, id), step), message);
}

static void assert_total(struct world *world, const char *id, const char *state, const char *rows)
{
    assert_json(rows_of(world, await_end(world, id, state), "total"), "", rows);
}

/* By the time that another report has gone all the way, the first has looked for its file. */
static void let_a_report_pass(struct world *world)
{
    assert_total(world, start(world, "other", TRADES), "completed", TOTAL_ROWS);
}

/* ---- The manual's example ---- */

TEST(the_manuals_example_gives_its_numbers_and_tells_what_it_read)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *holdings = put_source(world, "holdings_20260331.csv", doc_block(PAGE, "holdings"));
    put_source(world, "rates.csv", doc_block(PAGE, "rates"));
    put_source(world, "limits.csv", doc_block(PAGE, "limits"));
    world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT, doc_block(PAGE, "example"));
    const char *id = trigger(world, "exposure"), *instance = ended_report(world, id);

    ck_assert_msg(json_is(instance, "/state", "'completed_with_warnings'"), "%s", instance);
    assert_json(rows_of(world, id, "exposure"), "", "[['GBP',250,0.5],['USD',1000,2]]");
    assert_json(rows_of(world, id, "rows_left_out"), "",
                "[['trades','holdings_20260331.csv',6,"
                "'line 6, column \\'Marktwert\\': \\'#NV\\' is not a number','A | USD | #NV']]");
    assert_json(rows_of(world, id, "check_findings"), "", "[['large','warn',1,'value = 1250.0']]");
    assert_contains(text_at(instance, "/warnings/0/message"), "1 row was left out, at line 6");
    ck_assert_str_eq(text_at(instance, "/warnings/1/message"),
                     "the check large found 1 row: (value = 1250.0)");

    const char *input = json_at(instance, "/inputs/0");
    const char *digest =
        keep(g_compute_checksum_for_string(G_CHECKSUM_SHA256, read_file(holdings), -1));
    assert_json(input, "",
                textf("{'source':'trades','file':'holdings_20260331.csv','sha256':'%s','bytes':%zu,"
                      "'modified_at':'%s','rows':2,'left_out':1,'out_of_scope':1,'passed_over':1,"
                      "'passed_over_lines':[7]}",
                      digest, strlen(read_file(holdings)), text_at(input, "/modified_at")));
    assert_json(instance, "/inputs/2/source", "'limits'");
}

/* ---- Checks ---- */

TEST(checks_see_every_source_and_all_that_fail_are_told)
{
    g_autoptr(world_t) world = reports_open(NULL);
    g_autoptr(GString) sources = g_string_new("");
    for (int i = 1; i <= 12; i++)
        g_string_append_printf(sources, "%s's%d':{'file':'trades.csv'," AMOUNTS "}",
                               i > 1 ? "," : "", i);
    const char *id = start(world, "checked",
                           textf(TRADES ",'sources':{%s},'checks':{"
                                        "'good':'select * from s12 except select * from trades',"
                                        "'dated':'select :as_of as day from s1 limit 1',"
                                        "'few':'select count(*) n from s11 having n < 5'}",
                                 sources->str));
    assert_fails(world, id, "assemble_bundle",
                 "the check dated found 1 row: (day = " AS_OF
                 "); the check few found 1 row: (n = 3)");
    assert_json(rows_of(world, id, "check_findings"), "/1", "['few','fail',1,'n = 3']");

    id = start(world, "broken",
               TRADES ",'checks':{'c':{'sql':'select x from trades','level':'warn'}}");
    assert_fails(world, id, "assemble_bundle", "checks.c: no such column: x");
}

TEST(faults_that_need_no_data_are_refused_with_the_definition)
{
    static const char *const cases[][2] = {
        {"'checks':{'c':'delete from trades'}", "checks.c: not authorized"},
        {"'checks':{'c':{'sql':'select 1','level':'info'}}",
         "checks.c.level: must be fail or warn"},
        {"'market_data':{'file':'a'," AMOUNTS ",'where':'book = :desk'}", "market_data.where: "},
        {"'sources':{'a':{'file':'a'," AMOUNTS ",'where':'book in'}}", "sources.a.where: "},
        {"'sources':{'a':{'file':'a','format':'sqlite','query':'drop table t'," AMOUNTS "}}",
         "sources.a.query: "},
        {"'sources':{'a':{'report':'sum','table':'total'}}", "must be another report"},
        {"'sources':{'Trades':{'file':'a'," AMOUNTS "}}", "must not name trades"},
        {"'sources':{'a':{'report':'r','table':'t'},'A':{}}", "the same name in SQL"},
        {"'sources':{'a':7}", "sources.a: "},
    };
    g_autoptr(world_t) world = reports_open(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(
            definition_fault(world, textf("'name':'sum'," TRADES "," TOTAL ",%s", cases[i][0])),
            cases[i][1]);
}

/* ---- Another report's table ---- */

#define FROM_UPSTREAM "'trades':{'report':'upstream','table':'total'"

TEST(a_report_reads_the_current_table_of_another_for_its_own_date)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define_total(world, "upstream", NULL);
    ended_report(world, trigger_with(world, "upstream", "2026-03-30", ""));
    assert_fails(world, start(world, "down", FROM_UPSTREAM "}"), "gather_trades", AS_OF);

    const char *waiting = start(world, "down", FROM_UPSTREAM ",'wait':'1h'}");
    let_a_report_pass(world);
    trigger(world, "upstream");
    assert_total(world, waiting, "completed", "[[1,60.5]]");

    put_source(world, "trades.csv", ROWS "C,x\n");
    const char *newer =
        start(world, "upstream", "'trades':{'file':'trades.csv','tolerate':1," AMOUNTS "}");
    ended_report(world, newer);
    const char *id =
        start(world, "down", FROM_UPSTREAM ",'columns':{'n':{'type':'number','as':'amount'}}}");
    assert_total(world, id, "completed_with_warnings", "[[1,2]]");
    ck_assert_str_eq(text_at(report(world, id), "/inputs/0/report_instance_id"), newer);
    assert_contains(text_at(report(world, id), "/warnings/0/message"), newer);

    assert_fails(world, start(world, "down", "'trades':{'report':'upstream','table':'nil'}"),
                 "gather_trades", "table nil of report upstream: ");
}

#define BOOK "'parameters':{'book':{'type':'text'}},"

TEST(a_source_chooses_the_other_reports_instance_by_its_parameters)
{
    g_autoptr(world_t) world = reports_open(NULL);
    define(world, "{'name':'upstream'," BOOK TOTAL
                  ",'trades':{'file':'trades.csv','where':'book = :book'," AMOUNTS "}}");
    ended_report(world, trigger_with(world, "upstream", AS_OF, "'book':'A'"));
    ended_report(world, trigger_with(world, "upstream", AS_OF, "'book':'B'"));
    assert_fails(world, start(world, "down", FROM_UPSTREAM "}"), "gather_trades",
                 "parameters.book");
    assert_total(world, start(world, "down", FROM_UPSTREAM ",'parameters':{'book':'A'}}"),
                 "completed", "[[1,30.5]]");

    define(world,
           "{'name':'down'," BOOK TOTAL "," FROM_UPSTREAM ",'parameters':{'book':':book'}}}");
    assert_total(world, trigger_with(world, "down", AS_OF, "'book':'B'"), "completed", "[[1,30]]");
    assert_fails(world, trigger_with(world, "down", AS_OF, "'book':'C'"), "gather_trades",
                 json("with {'book':'C'}"));
}

TEST(tables_of_two_instances_of_one_report_are_never_mixed)
{
    g_autoptr(world_t) world = reports_open(NULL);
    ended_report(world, start(world, "upstream", TRADES));
    const char *id =
        start(world, "down",
              FROM_UPSTREAM "},'sources':{'a':{'report':'upstream','table':'total'},"
                            "'b':{'file':'late.csv','wait':'1h','settle':'0s'," AMOUNTS "}}");
    WAIT_UNTIL(json_is(report(world, id), "/waiting_for", "['late.csv']"));
    ended_report(world, trigger(world, "upstream"));
    put_source(world, "late.csv", ROWS);
    assert_fails(world, id, "assemble_bundle", "upstream ran again");
    assert_total(world, trigger(world, "down"), "completed", "[[1,60.5]]");
}

/* Each parameter's default is 0, and the query adds them up. */
static const char *with_parameters(int count, const char **given)
{
    const char *declared = "'p1':{'type':'number','default':0}", *sum = ":p1";
    *given = "'p1':1";
    for (int i = 2; i <= count; i++) {
        declared = textf("%s,'p%d':{'type':'number','default':0}", declared, i);
        sum = textf("%s + :p%d", sum, i);
        *given = textf("%s,'p%d':%d", *given, i, i);
    }
    return json("{'name':'r'," TRADES
                ",'app':'sql','parameters':{%s},'queries':{'total':'select %s n'}}",
                declared, sum);
}

TEST(a_report_takes_32_parameters_and_no_more)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *given, *one_more;
    define(world, with_parameters(32, &given));
    assert_total(world, trigger_with(world, "r", AS_OF, given), "completed",
                 textf("[[%d]]", 32 * 33 / 2));
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT,
                                  with_parameters(33, &one_more), "too_large"),
                    "32");
    assert_contains(world_refused(world, SC_REPORT_SUBJECT_TRIGGER,
                                  json("{'definition':'r','parameters':{%s}}", one_more),
                                  "invalid"),
                    "p33");
}

/* ---- Waiting ---- */

TEST(an_instance_says_which_sources_it_is_waiting_for)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *id =
        start(world, "late",
              TRADES ",'sources':{'a':{'file':'a_{as_of}.csv','wait':'1h'," AMOUNTS "},"
                     "'b':{'report':'upstream','table':'total','wait':'1h'}}");
    WAIT_UNTIL(json_is(report(world, id), "/waiting_for",
                       "['a_" AS_OF ".csv','table total of report upstream']"));
    assert_contains(world_ctl(world, ARGS("report", "show", id)).out, "a_" AS_OF ".csv");
    put_source(world, "a_" AS_OF ".csv", ROWS);
    WAIT_UNTIL(json_is(report(world, id), "/waiting_for", "['table total of report upstream']"));
    start(world, "upstream", TRADES);
    assert_json(ended_report(world, id), "/waiting_for", "[]");
}

TEST(reports_that_wait_hold_up_no_other_and_outlast_a_crash)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *ids[20] = {
        start(world, "late", "'trades':{'file':'late.csv','wait':'1h'," AMOUNTS "}")};
    for (size_t i = 1; i < G_N_ELEMENTS(ids); i++)
        ids[i] = trigger(world, "late");
    let_a_report_pass(world);
    world_kill_server(world);
    put_source(world, "late.csv", "");
    world_start_server(world, NULL);
    let_a_report_pass(world);
    ck_assert_str_eq(state_of(world, ids[0]), "running");
    put_source(world, "late.csv", ROWS);
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        assert_total(world, ids[i], "completed", "[[2,3]]");
}

TEST(a_wait_ends_and_is_no_excuse_for_another_source)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *id =
        start(world, "late", "'trades':{'file':'late.csv','wait':'200ms'," AMOUNTS "}");
    assert_fails(world, id, "gather_trades", "(after a wait of 200ms)");
    id = start(world, "gone",
               TRADES ",'sources':{'a':{'file':'late.csv','wait':'12h'," AMOUNTS "},"
                      "'b':{'file':'gone.csv'," AMOUNTS "}}");
    assert_fails(world, id, "gather_market_data", "gone.csv: there is no such file");
}

TEST(an_earlier_days_file_is_waited_on_and_then_read_with_a_warning)
{
    g_autoptr(world_t) world = reports_open(NULL);
    ck_assert_int_eq(utime(put_source(world, "daily.csv", ROWS), &(struct utimbuf){1000, 1000}), 0);
    const char *patient =
        start(world, "patient", "'trades':{'file':'daily.csv','wait':'1h'," AMOUNTS "}");
    const char *hasty =
        start(world, "hasty", "'trades':{'file':'daily.csv','wait':'200ms'," AMOUNTS "}");
    assert_total(world, hasty, "completed_with_warnings", "[[2,3]]");
    assert_contains(text_at(report(world, hasty), "/warnings/0/message"), "no new file came");
    put_source(world, "daily.csv", ROWS "C,4\n");
    assert_total(world, patient, "completed", "[[3,7]]");
}

TEST(a_file_that_its_writer_holds_open_is_not_read_even_without_a_wait)
{
    g_autoptr(world_t) world = reports_open(NULL);
    file_t writer = open(put_source(world, "slow.csv", ROWS), O_WRONLY | O_APPEND | O_CLOEXEC);
    const char *id = start(world, "slow", "'trades':{'file':'slow.csv','settle':'0s'," AMOUNTS "}");
    let_a_report_pass(world);
    struct sc_error error;
    ck_assert(file_write(writer, SC_LITERAL("C,4\n"), &error));
    close(writer);
    assert_total(world, id, "completed", "[[3,7]]");
}

TEST(a_query_file_or_a_package_is_not_read_while_its_writer_holds_it_open)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *half = "select count(*), sum(amount) from trades";
    file_t query = open(put_source(world, "q.sql", half), O_WRONLY | O_APPEND | O_CLOEXEC);
    define(world, "{'name':'filed'," TRADES ",'app':'sql','queries':{'total':{'file':'q.sql'}}}");
    const char *filed = trigger(world, "filed");
    file_t package = open(put_source(world, "slow.tar.gz", ""), O_WRONLY | O_CLOEXEC);
    const char *prepared = start(
        world, "prepared", "'run':{'pre_processing':'substitute','prepared_input':'slow.tar.gz'}");
    let_a_report_pass(world);
    struct sc_error error;
    ck_assert(file_write(query, SC_LITERAL(" where false"), &error));
    g_autofree char *whole = NULL;
    size_t length;
    ck_assert(
        g_file_get_contents(textf("%s/prepared.tar.gz", world->sources), &whole, &length, NULL));
    ck_assert(file_write(package, (struct sc_span){whole, length}, &error));
    close(query);
    close(package);
    assert_total(world, filed, "completed", "[[0,null]]");
    ck_assert_str_eq(text_at(ended_report(world, prepared), "/state"), "completed");
}

TEST(the_gathering_steps_deadlines_cover_the_longest_wait)
{
    const char *chain = read_file(source_path("reporting/report_execution.json"));
    for (int i = 0; i < 2; i++) {
        int64_t deadline_ns;
        ck_assert(sc_duration_parse(text_at(chain, textf("/steps/0/cases/execute/%d/deadline", i)),
                                    &deadline_ns));
        ck_assert_int_ge(deadline_ns, SOURCE_WAIT_MAX_NS + SC_HOUR);
    }
}

/* ---- Stale market data ---- */

TEST(dates_that_lie_ahead_do_not_hide_stale_market_data)
{
    static const char *const cases[][2] = {
        {"2026-03-30,2199-06-15\n2026-03-30,2199-12-15\n2026-03-30," AS_OF "\n", "is 2026-03-30"},
        {"2026-03-27,\n2026-03-30,\n2162-03-30,\n", "the newest date in m.csv is 2026-03-30"},
        {"2026-03-30,\n2026-04-01,\n", "the newest date in m.csv is 2026-03-30"},
        {"2026-04-02,\n2026-04-01,\n",
         "newer than as_of " AS_OF ": the earliest date in m.csv is 2026-04-01"},
        {AS_OF ",2199-06-15\n2026-04-01,2199-06-15\n", NULL},
    };
    static const time_t may_2026 = 1777636800;
    g_autoptr(world_t) world = reports_open(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *path = put_source(world, "m.csv", textf("Day,Maturity\n%s", cases[i][0]));
        ck_assert_int_eq(utime(path, &(struct utimbuf){may_2026, may_2026}), 0);
        const char *id = start(
            world, "sum",
            TRADES ",'market_data':{'file':'m.csv','columns':{'Day':'date','Maturity':'date'}}");
        assert_total(world, id, cases[i][1] ? "completed_with_warnings" : "completed", TOTAL_ROWS);
        if (cases[i][1])
            assert_contains(text_at(report(world, id), "/warnings/0/message"), cases[i][1]);
    }
}
