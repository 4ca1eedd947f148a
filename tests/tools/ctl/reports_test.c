/* The verbs for reports, and the CSV that they write. */
#include <signal.h>

#include "proto/reports.h"
#include "tests/tools/ctl/ctl.h"

static struct world *world_with_trades(void)
{
    struct world *world = world_open(NULL);
    world_file(world, "sources/trades.csv", "Book,Value\nrates,305606258188.73\nfx,-507\n");
    return world;
}

/* `queries` and `more` are members, spelled as for json(). */
static const char *report_file(const struct world *world, const char *queries, const char *more)
{
    return world_file(world, "r.json",
                      json("{'name':'r','app':'sql','queries':{%s}%s,'trades':{'file':'trades.csv',"
                           "'columns':{'Book':'text','Value':'number'}}}",
                           queries, more));
}

TEST(a_report_is_stored_run_and_written_as_csv)
{
    g_autoptr(world_t) world = world_with_trades();
    const char *file = report_file(world,
                                   "'books':'select book, value, :as_of as day from trades',"
                                   "'none':'select book from trades where 0'",
                                   "");
    const char *out = textf("%s/new/out", world->folder);
    const char *said =
        ctl_ok(world, ARGS("report", "run", file, "--as-of", "2026-03-31", "--wait", "--out", out));
    assert_contains(said, "r as of 2026-03-31: completed in ");
    assert_contains(said, textf("Wrote %s/books.csv (2 rows)\n", out));
    ck_assert_str_eq(read_file(textf("%s/books.csv", out)),
                     "book,value,day\nrates,305606258188.73,2026-03-31\nfx,-507,2026-03-31\n");
    ck_assert_str_eq(read_file(textf("%s/none.csv", out)), "book\n");
    ck_assert_int_eq(count_entries(out, "."), 2);

    const char *shown = squeezed(ctl_ok(world, ARGS("report", "show", "r")));
    assert_contains(shown, "\nsubmit_compute completed 1 ");
    assert_contains(shown, "\nbooks 2 book, value, day\n");
}

TEST(results_are_found_by_name_day_or_id_and_printed)
{
    g_autoptr(world_t) world = world_with_trades();
    const char *file =
        report_file(world, "'a':'select * from trades','b':'select :as_of as day'", "");
    ck_assert_str_eq(ctl_ok(world, ARGS("report", "define", file)), "r is at version 1\n");
    ck_assert_str_eq(ctl_ok(world, ARGS("report", "define", file)),
                     "r is unchanged, at version 1\n");
    const char *const *first = ARGS("report", "run", "r", "--as-of", "2026-01-01", "--key", "k");
    const char *id = g_strchomp((char *)ctl_ok(world, first));
    assert_contains(ctl_ok(world, ARGS("report", "run", "r", "--as-of", "2026-01-02", "--wait")),
                    "\na (2 rows)\nbook             value\nrates  305606258188.73\n"
                    "fx             -507\n");
    ck_assert_str_eq(ctl_ok(world, first), textf("%s\n", id));
    ck_assert_int_eq(count_at(ctl_ok(world, ARGS("report", "list", "--json")), "/instances"), 2);
    assert_contains(squeezed(ctl_ok(world, ARGS("report", "list", "r", "--state", "completed"))),
                    textf("\n%s r 2026-01-01 completed ", id));

    assert_json(ctl_ok(world, ARGS("report", "get", "r", "b", "--json")), "/tables",
                "{'b':{'columns':['day'],'rows':[['2026-01-02']]}}");
    assert_contains(ctl_ok(world, ARGS("report", "get", "r", "--as-of", "2026-01-01")), id);
    assert_contains(ctl_ok(world, ARGS("report", "get", id, "B")), "day\n2026-01-01\n");
    assert_ended(world_ctl(world, ARGS("report", "get", id, "c")), 1,
                 "no table \"c\"; it has a, b");
    assert_ended(world_ctl(world, ARGS("report", "get", "s")), 1, "neither an instance's id nor");
    assert_ended(world_ctl(world, ARGS("report", "get", "r", "--as-of", "2026-01-03")), 1,
                 "as of 2026-01-03");
}

TEST(a_table_of_many_pages_arrives_whole_and_in_order)
{
    enum { ROWS = 25000 };
    g_autoptr(world_t) world = world_with_trades();
    const char *file = report_file(
        world,
        textf(
            "'n':'with c(n) as (select 1 union all select n + 1 from c limit %d) select n from c'",
            ROWS),
        "");
    ctl_ok(world, ARGS("report", "run", file, "--out", world->folder));
    g_autoptr(GString) expected = g_string_new("n\n");
    for (int n = 1; n <= ROWS; n++)
        g_string_append_printf(expected, "%d\n", n);
    ck_assert(strcmp(read_file(textf("%s/n.csv", world->folder)), expected->str) == 0);
    const char *as_json = ctl_ok(world, ARGS("report", "get", "r", "--json"));
    ck_assert_int_eq(count_at(as_json, "/tables/n/rows"), ROWS);
    assert_json(as_json, "/tables/n/rows/10000", "[10001]");
}

TEST(a_failed_report_names_its_cause_and_writes_nothing)
{
    g_autoptr(world_t) world = world_open(NULL);
    const char *file = report_file(world, "'q':'select 1'", ""), *out = scratch_folder();
    struct finished finished =
        world_ctl(world, ARGS("report", "run", file, "--wait", "--out", out));
    assert_ended(finished, 1, "the report r ended failed (step_failed at gather_trades: ");
    assert_contains(finished.err, "trades.csv");
    ck_assert_int_eq(count_entries(out, "."), 0);
    finished = world_ctl(world, ARGS("report", "get", "r", "--json"));
    assert_ended(finished, 1, "trades.csv");
    assert_json(finished.out, "/instance/state", "'failed'");
    const char *pdf = textf("%s/r.pdf", world->folder);
    assert_ended(world_ctl(world, ARGS("report", "run", "r", "--out", pdf)), 2, "not .pdf");
    ck_assert(!g_file_test(pdf, G_FILE_TEST_EXISTS));
    assert_ended(world_ctl(world, ARGS("report", "run", "r", "--out", textf("%s/out", file))), 1,
                 "cannot write in");
    ck_assert_int_eq(count_at(ctl_ok(world, ARGS("report", "list", "--json")), "/instances"), 1);
}

TEST(a_scheduled_report_shows_among_the_jobs)
{
    g_autoptr(world_t) world = world_open(NULL);
    const char *schedule = ",'schedule':{'cron':'0 0 29 2 *','time_zone':'Asia/Tokyo'}";
    ctl_ok(world, ARGS("report", "define", report_file(world, "'q':'select 1'", schedule)));
    const char *columns = " 0 0 29 2 * Asia/Tokyo";
    assert_contains(squeezed(ctl_ok(world, ARGS("report", "definitions"))), columns);
    assert_json(ctl_ok(world, ARGS("report", "definitions", "r")), "/queries", "{'q':'select 1'}");
    WAIT_UNTIL(strstr(squeezed(world_ctl(world, ARGS("schedule", "list")).out), columns));
}

/* From here on the test plays the reporting role, to choose every byte that it answers. */

static struct background begin_get(struct world *world, const char *instance, const char *out)
{
    struct responder *instances = responder_open(world, SC_REPORT_SUBJECT_INSTANCES_GET);
    struct background ctl = ctl_start(world, ARGS("report", "get", "an id", "--out", out));
    call_complete(next_call(instances),
                  json("{'success':true,'instance':{'definition':'r',%s}}", instance));
    return ctl;
}

static void answer_page(const struct call *call, const char *rows, const char *cursor)
{
    call_complete(call, textf("{\"success\":true,\"columns\":[\"=c\"],\"rows\":%s,\"cursor\":%s}",
                              rows, cursor));
}

TEST(each_cell_is_exact_and_no_text_becomes_a_formula)
{
    static const char *const cells[][2] = {
        {"507.0", "507"},
        {"-0.50", "-0.5"},
        {"0", "0"},
        {"100", "100"},
        {"9007199254740993", "9007199254740993"},
        {"0.30000000000000004", "0.30000000000000004"},
        {"3.0560625818873e+11", "305606258188.73"},
        {"1e+20", "100000000000000000000"},
        {"-1.25E-07", "-0.000000125"},
        {"1e-20", "0.00000000000000000001"},
        {"1.5e+300", "1.5e+300"},
        {"null", "\"\""},
        {"\"\"", "\"\""},
        {"\" Zürich \"", " Zürich "},
        {"\"a,b\"", "\"a,b\""},
        {"\"say \\\"hi\\\"\"", "\"say \"\"hi\"\"\""},
        {"\"two\\r\\nlines\"", "\"two\r\nlines\""},
        {"\"=1+1\"", "'=1+1"},
        {"\" =SUM(1,2)\"", "\"' =SUM(1,2)\""},
        {"\"@A1\"", "'@A1"},
        {"\"+A1\"", "'+A1"},
        {"\"-1+1\"", "'-1+1"},
        {"\"\\tx\"", "'\tx"},
        {"\"-5.5\"", "-5.5"},
        {"\"-\"", "-"},
    };
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct responder *results = responder_open(world, SC_REPORT_SUBJECT_RESULTS_GET);
    struct background ctl = begin_get(
        world,
        textf(
            "'state':'completed_with_warnings','tables':[{'name':'t','columns':['=c'],'rows':%zu}],"
            "'warnings':[{'step':'gather','message':'old prices'}]",
            G_N_ELEMENTS(cells)),
        world->folder);
    const char *expected = "'=c\n";
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        answer_page(next_call(results), textf("[[%s]]", cells[i][0]), "\"more\"");
        expected = textf("%s%s\n", expected, cells[i][1]);
    }
    assert_ended(background_wait(ctl), 0, "engine-ctl: warning from gather: old prices\n");
    ck_assert_str_eq(read_file(textf("%s/t.csv", world->folder)), expected);
}

TEST_ROUNDS(an_export_that_is_refused_or_interrupted_leaves_the_old_files, 2)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct responder *results = responder_open(world, SC_REPORT_SUBJECT_RESULTS_GET);
    const char *out = scratch_folder(), *old = write_file(textf("%s/a.csv", out), "old\n");
    struct background ctl =
        begin_get(world,
                  "'state':'completed','tables':[{'name':'a','columns':['c'],'rows':1},"
                  "{'name':'b','columns':['c'],'rows':1}]",
                  out);
    answer_page(next_call(results), "[[1]]", "null");
    const struct call *second = next_call(results);
    if (_i == 0) {
        call_complete(second, json("{'success':false,'code':'not_found','message':'gone'}"));
        assert_ended(background_wait(ctl), 1, "gone");
    } else {
        ck_assert_int_eq(process_end(ctl.process, SIGTERM), 128 + SIGTERM);
    }
    ck_assert_str_eq(read_file(old), "old\n");
    ck_assert_int_eq(count_entries(out, "."), 1);
}

TEST(the_name_of_a_table_cannot_lead_out_of_the_folder)
{
    g_autoptr(world_t) world = world_open_broker(NULL);
    struct background ctl =
        begin_get(world, "'state':'completed','tables':[{'name':'../t'}]", scratch_folder());
    assert_ended(background_wait(ctl), 1, "\"../t\" cannot name a file");
}

static struct finished get_csv(struct world *world)
{
    return world_ctl(world, ARGS("report", "get", "r", "--format", "csv"));
}

TEST(a_name_gets_the_current_instance_but_never_that_of_an_earlier_day)
{
    g_autoptr(world_t) world = world_with_trades();
    const char *file = report_file(world, "'a':'select :n n'",
                                   ",'parameters':{'n':{'type':'number','default':1}}");
    ctl_ok(world, ARGS("report", "run", file, "--as-of", "2026-03-30", "--wait"));
    ctl_ok(world, ARGS("report", "run", "r", "--as-of", "2026-03-30", "--set", "n=2", "--wait"));
    assert_ended(get_csv(world), 0, "with other parameters");
    ck_assert_str_eq(get_csv(world).out, "n\n1\n");

    ck_assert_int_eq(remove(textf("%s/trades.csv", world->sources)), 0);
    assert_ended(world_ctl(world, ARGS("report", "run", "r", "--as-of", "2026-03-30", "--wait")), 1,
                 "no such file");
    assert_ended(get_csv(world), 0, "(failed)");
    ck_assert_str_eq(get_csv(world).out, "n\n1\n");
    assert_contains(ctl_ok(world, ARGS("report", "show", "r")), "no such file");

    assert_ended(world_ctl(world, ARGS("report", "run", "r", "--as-of", "2026-03-31", "--wait")), 1,
                 "no such file");
    assert_ended(get_csv(world), 1, "no such file");
}

TEST(a_name_and_a_date_mean_one_instance_to_get_show_rerun_and_diff)
{
    g_autoptr(world_t) world = world_with_trades();
    const char *file = report_file(world, "'a':'select :as_of day, sum(value) v from trades'", "");
    ctl_ok(world, ARGS("report", "run", file, "--as-of", "2026-03-30", "--wait"));
    ctl_ok(world, ARGS("report", "run", "r", "--as-of", "2026-03-31", "--wait"));
    const char *old = text_at(ctl_ok(world, ARGS("report", "show", "r@2026-03-30", "--json")),
                              "/instance/report_instance_id");
    world_file(world, "sources/trades.csv", "Book,Value\nfx,7\n");
    assert_json(ctl_ok(world, ARGS("report", "rerun", "r@2026-03-30", "--wait", "--json")),
                "/instance/rerun_of", textf("'%s'", old));
    assert_json(ctl_ok(world, ARGS("report", "get", "r@2026-03-30", "--json")), "/tables/a/rows",
                "[['2026-03-30',7]]");
    assert_contains(ctl_ok(world, ARGS("report", "diff", "r")), "a: 1 row changed");

    assert_ended(world_ctl(world, ARGS("report", "rerun", "r@2026-03-29")), 1, "as of 2026-03-29");
    assert_ended(world_ctl(world, ARGS("report", "get", "r@30.03.2026")), 2, "YYYY-MM-DD");
    assert_ended(world_ctl(world, ARGS("report", "get", "r@2026-03-30", "--as-of", "2026-03-31")),
                 2, "is given by --as-of too");
}

TEST(a_name_cancels_the_one_open_instance_and_never_one_of_several)
{
    g_autoptr(world_t) world = world_with_trades();
    ctl_ok(world, ARGS("report", "run", report_file(world, "'a':'select 1'", ""), "--as-of",
                       "2026-03-27", "--wait"));
    assert_ended(world_ctl(world, ARGS("report", "cancel", "r")), 1, "r has no open instance");

    ctl_ok(world, ARGS("pause", "report_execution"));
    const char *days[] = {"2026-03-30", "2026-03-31", "2026-03-31"}, *ids[G_N_ELEMENTS(days)];
    for (size_t i = 0; i < G_N_ELEMENTS(days); i++)
        ids[i] = text_at(ctl_ok(world, ARGS("report", "run", "r", "--as-of", days[i], "--json")),
                         "/report_instance_id");
    assert_ended(world_ctl(world, ARGS("report", "cancel", "r")), 1, "r has several open");
    assert_ended(world_ctl(world, ARGS("report", "cancel", "r@2026-03-31")), 1,
                 "r as of 2026-03-31 has several open");
    assert_ended(world_ctl(world, ARGS("report", "cancel", "r@2026-03-27")), 1, "has no open");
    assert_contains(ctl_ok(world, ARGS("report", "cancel", ids[2])), ids[2]);
    assert_ended(world_ctl(world, ARGS("report", "cancel", "r")), 1, "r has several open");
    assert_contains(ctl_ok(world, ARGS("report", "cancel", "r@2026-03-30")), ids[0]);
    assert_contains(ctl_ok(world, ARGS("report", "cancel", "r")), ids[1]);
    assert_ended(world_ctl(world, ARGS("report", "show", ids[1], "--wait")), 1, "ended cancelled");
}

TEST(a_file_that_was_written_is_named_as_it_was_typed)
{
    g_autoptr(world_t) world = world_with_trades();
    ctl_ok(world, ARGS("report", "run", report_file(world, "'a':'select 1 n'", ""), "--wait"));
    ck_assert_int_eq(chdir(world->folder), 0);
    const char *paths[] = {"a.csv", "./b.csv", "new/c.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        assert_contains(ctl_ok(world, ARGS("report", "get", "r", "--out", paths[i])),
                        textf("Wrote %s (1 row)\n", paths[i]));
        ck_assert_str_eq(read_file(paths[i]), "n\n1\n");
    }
}

TEST(a_worker_takes_a_reports_announcement)
{
    g_autoptr(world_t) world = world_with_trades();
    const char *heard = textf("%s/heard.json", world->folder);
    struct background worker = ctl_start(world, ARGS("worker", "desk", "--", "tee", heard));
    ctl_ok(world, ARGS("report", "run",
                       report_file(world, "'a':'select 1'", ",'deliver':{'subject':'desk'}")));
    WAIT_UNTIL(strstr(ctl_ok(world, ARGS("report", "show", "r")), "\ndelivered "));
    assert_json(read_file(heard), "/definition", "'r'");
    process_end(worker.process, SIGTERM);
}

TEST(a_removed_report_loses_its_job_and_keeps_its_results)
{
    g_autoptr(world_t) world = world_with_trades();
    const char *file = report_file(world, "'a':'select 1 n'", ",'schedule':{'cron':'0 0 29 2 *'}");
    ctl_ok(world, ARGS("report", "run", file, "--wait"));
    WAIT_UNTIL(world_ctl(world, ARGS("schedule", "show", "report:r")).status == 0);
    assert_contains(ctl_ok(world, ARGS("report", "remove", "r")), "r is removed");
    WAIT_UNTIL(world_ctl(world, ARGS("schedule", "show", "report:r")).status == 1);
    ck_assert_str_eq(get_csv(world).out, "n\n1\n");
    assert_ended(world_ctl(world, ARGS("report", "run", "r")), 1, "no report definition");
    assert_ended(world_ctl(world, ARGS("report", "remove", "s")), 1, "no report definition");
}

TEST(a_query_across_dates_can_be_had_as_csv)
{
    g_autoptr(world_t) world = world_with_trades();
    const char *file = report_file(world, "'a':'select * from trades'", "");
    ctl_ok(world, ARGS("report", "run", file, "--as-of", "2026-03-31", "--wait"));
    ck_assert_str_eq(
        ctl_ok(world, ARGS("report", "query", "r",
                           "select as_of, '=' || book || ',' b, value from a", "--format", "csv")),
        "as_of,b,value\n2026-03-31,\"'=rates,\",305606258188.73\n2026-03-31,\"'=fx,\",-507\n");
    ck_assert_str_eq(ctl_ok(world, ARGS("report", "query", "r", "select book from a where 0",
                                        "--format", "csv")),
                     "book\n");
}

TEST(a_table_shows_fractions_to_15_digits_and_files_keep_them_all)
{
    g_autoptr(world_t) world = world_with_trades();
    const char *file = report_file(world, "'a':'select * from trades'", "");
    ctl_ok(world, ARGS("report", "run", file, "--as-of", "2026-03-31", "--wait"));
    const char *sql = "select 0.1 + 0.2 a, 9007199254740993 b";
    const char *table = ctl_ok(world, ARGS("report", "query", "r", sql));
    assert_contains(table, "0.3 ");
    assert_contains(table, "9007199254740993");
    assert_contains(ctl_ok(world, ARGS("report", "query", "r", sql, "--format", "csv")),
                    "0.30000000000000004,");
    assert_contains(ctl_ok(world, ARGS("report", "query", "r", sql, "--json")),
                    "0.30000000000000004");
}

TEST(defining_a_report_warns_of_a_calendar_that_is_not_there)
{
    g_autoptr(world_t) world = world_with_trades();
    const char *file = report_file(world, "'a':'select 1'",
                                   ",'schedule':{'cron':'0 0 29 2 *','calendars':['uk']}");
    WAIT_UNTIL(strstr(world_ctl(world, ARGS("report", "define", file)).err, "no calendar uk"));
    ctl_ok(world, ARGS("calendar", "put", "uk", world_file(world, "uk.txt", "2199-01-01\n")));
    ctl_ok(world, ARGS("report", "define", file));
}
