/* A report's queries: their files, their parameters, their limits, and what a split does to them.
 */
#include "tests/reporting/artifacts/helpers.h"
#include "tests/reporting/reports.h"
#include "tests/support/doc.h"

#define SQL TRADES ",'app':'sql',"

TEST(the_manuals_queries_give_a_var_and_keep_only_it)
{
    g_autoptr(world_t) world = reports_open(NULL);
    put_source(world, "pnl.csv",
               "Day,Book,P&L\n2026-03-26,A,-8\n2026-03-26,B,-2\n2026-03-27,A,4\n"
               "2026-03-30,A,-2\n2026-03-31,A,8\n2026-04-01,A,-99\n");
    put_source(world, "risk/daily.sql", doc_block("doc/compute.org", "daily"));
    world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_PUT, doc_block("doc/compute.org", "queries"));
    const char *instance =
        ended_report(world, trigger_with(world, "var", AS_OF, "'confidence':0.75"));
    ck_assert_str_eq(tables_in(instance), "var");
    assert_json(table_of(world, instance, "var"), "", "[[10,4]]");
}

TEST(a_file_of_sql_is_read_once_and_recorded)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *step = intercept(world, "submit_compute");
    put_source(world, "q.sql",
               "\xef\xbb\xbf-- Größe\r\nselect count(*) n -- all\rfrom trades;\r\n");
    const char *digest = shell(world->sources, "sha256sum q.sql | head -c 64");
    define(world, "{'name':'r'," SQL "'queries':{'q':{'file':'q.sql'}}}");
    const char *id = trigger(world, "r");
    const struct call *command = command_for(step, id);
    put_source(world, "q.sql", "select 0");

    pass_back(command, deliver(command, "submit_compute", command->step_id));
    const char *instance = ended_report(world, id);
    assert_json(table_of(world, instance, "q"), "", "[[3]]");
    assert_json(instance, "/inputs/1/file", "'q.sql'");
    ck_assert_str_eq(text_at(instance, "/inputs/1/sha256"), digest);
}

TEST(a_faulty_file_of_sql_is_named)
{
    const char *const cases[][2] = {
        {"select 1,\nfrom trades", "query \"q\": q.sql: line 2: near \"from\": syntax error"},
        {"select 'Gr\xf6\xdf'", "q.sql: it is not UTF-8"},
        {"", "q.sql: it holds no statement"},
        {"select :limit", "unknown parameter :limit"},
        {keep(g_strnfill(200000, ' ')), "larger than the limit of 128 KiB"},
    };
    g_autoptr(world_t) world = reports_open(NULL);
    const char *members = SQL "'queries':{'q':{'file':'q.sql'}}";
    assert_contains(failure_of(run_report(world, members), "prepare_ore_package"),
                    "q.sql: there is no such file");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_source(world, "q.sql", cases[i][0]);
        assert_contains(failure_of(run_report(world, members), "prepare_ore_package"), cases[i][1]);
    }
}

TEST(a_computation_that_cannot_work_is_refused_when_it_is_defined)
{
#define EACH "{'sql':'select 1','per_workunit':true}"
    static const char *const cases[][2] = {
        {"'app':'sql','queries':{'q':'selec 1'}", "queries.q: near \"selec\": syntax error"},
        {"'app':'sql','queries':{'q':'select :book'}", "queries.q: unknown parameter :book"},
        {"'app':'sql','queries':{'q':'risk/q.sql'}", "a file is named as"},
        {"'app':'sql','queries':{'q':{'file':'../q.sql'}}", "queries.q.file"},
        {"'app':'sql','queries':{'q':{'keep':true}}", "either \"sql\" or \"file\""},
        {"'app':'sql','queries':{'q':{'sql':'select 1','keep':false}}", "one that is kept"},
        {TOTAL ",'split':{'workunits':2}", "any other query sees all the trades"},
        {"'app':'sql','queries':{'q':" EACH "}", "split: is required"},
        {"'app':'sql','split':{'workunits':2},'queries':{'a':'select 1','q':" EACH "}",
         "must be written before \"a\""},
        {"'app':'other','split':{'workunits':2},'queries':{'q':" EACH "}", "only with the sql app"},
        {"'app':'other','split':{'by':'book'}", "split.workunits: is required"},
        {"'app':'other','split':{'workunits':257}", "split.workunits"},
        {TOTAL ",'ore':{'template':'t'}", "not sql"},
        {"'app':'ore','ore':{'template':'../t'}", "ore.template"},
        {"'app':'ore','ore':{'template':'t','files':{'covarianceInputFile':'x'}}", "ore.files"},
        {"'app':'ore','ore':{'template':'t','outputs':['../x.csv']}", "ore.outputs"},
    };
    g_autoptr(world_t) world = world_open("engine,reporting");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(definition_fault(world, textf("'name':'r'," TRADES ",%s", cases[i][0])),
                        cases[i][1]);
}

TEST(a_split_changes_no_total_and_shows_what_is_partial)
{
    static const struct {
        const char *split, *parts;
    } cases[] = {
        {"'workunits':1", "[[3,1]]"},
        {"'workunits':2", "[[2,1],[1,2]]"},
        {"'workunits':200", "[[1,1],[1,2],[1,3]]"},
        {"'workunits':9,'by':'Book'", "[[2,1],[1,2]]"},
    };
    g_autoptr(world_t) world = reports_open(NULL);
    put_source(world, "trades.csv", "Book,Amount\nA,10\nB,20.5\nA,30\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *instance = run_report(
            world,
            textf(SQL
                  "'split':{%s},'queries':{"
                  "'doubled':{'sql':'select 2 * amount v from "
                  "trades','per_workunit':true,'keep':false},"
                  "'parts':{'sql':'select count(*) n from doubled','per_workunit':true},"
                  "'total':'select sum(v), median(v), (select count(*) from trades) from doubled'}",
                  cases[i].split));
        ck_assert_str_eq(tables_in(instance), "parts total");
        assert_json(table_of(world, instance, "parts"), "", cases[i].parts);
        assert_json(table_of(world, instance, "total"), "", "[[121,41,3]]");
    }
    const char *members = SQL "'split':{'workunits':2,'by':'desk'},'queries':{'q':" EACH "}";
    const char *failure = failure_of(run_report(world, members), "prepare_ore_package");
    assert_contains(failure, "split.by: no such column: ");
    assert_contains(failure, "desk");
}

TEST(queries_read_more_sources_than_sqlite_can_attach)
{
    g_autoptr(world_t) world = reports_open(NULL);
    const char *sources = "", *sum = "0";
    for (int i = 0; i < 12; i++) {
        sources = textf("%s%s's%d':{'file':'fx.csv','columns':{'Rate':'number'}}", sources,
                        i ? "," : "", i);
        sum = textf("%s + (select count(*) from s%d where rate = `1.1`)", sum, i);
    }
    const char *instance =
        run_report(world, textf(SQL "'sources':{%s},'queries':{'q':'select %s'}", sources, sum));
    assert_json(table_of(world, instance, "q"), "", "[[12]]");
}

TEST(a_nodes_limits_stop_a_query_and_name_it)
{
    static const char *const cases[][3] = {
        {"timeout = 50ms", "count(i)", "query \"q\": the queries ran past their limit of 50ms"},
        {"memory-mib = 4", "median(i)", "query \"q\": it needs more than the limit of 4 MiB"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(world_t) world = open_with_apps(textf("[app sql]\n%s\n", cases[i][0]));
        const char *instance = run_report(
            world, textf(SQL "'queries':{'q':'with recursive n(i) as (select 1 union all "
                             "select i + 1 from n) select %s from n'}",
                         cases[i][1]));
        assert_contains(failure_of(instance, "submit_compute"), cases[i][2]);
    }
}
