/* The verbs of engine-ctl about jobs and calendars, against a real server. */
#include "tests/scheduler/helpers.h"
#include "tests/support/doc.h"
#include "tests/tools/ctl/ctl.h"

#define THREE_YEARS "--from", "2020-01-01", "--until", "2022-12-31"

static void define(struct world *world, const char *type, const char *members)
{
    const char *definition =
        json("{'type':'%s',%s'steps':[{'name':'s','subject':'to.work'}]}", type, members);
    ctl_ok(world, ARGS("define", world_file(world, "workflow.json", definition)));
}

static void wait_for_answers(struct world *world, const char *job)
{
    WAIT_UNTIL(g_str_equal(job_at(world, job, "/unanswered"), "0"));
}

TEST(a_workflow_gets_one_run_for_each_firing_however_often_it_is_backfilled)
{
    g_autoptr(world_t) world = world_open("engine,scheduler");
    struct responder *worker = responder_open(world, "to.work");
    define(world, "close", "");
    for (int round = 0; round < 2; round++) {
        assert_contains(ctl_ok(world, ARGS("schedule", "add", "y", "@yearly", json("{'n':0.10}"),
                                           "--workflow", "close")),
                        "y is added, and next fires at");
        ctl_ok(world, ARGS("schedule", "backfill", "y", THREE_YEARS, "--dry-run"));
        ck_assert_str_eq(history_of(world, "y"), "");
        assert_contains(ctl_ok(world, ARGS("schedule", "backfill", "y", THREE_YEARS)), "3 firings");
        wait_for_answers(world, "y");
        assert_contains(squeezed(ctl_ok(world, ARGS("schedule", "history", "y"))),
                        textf("2021-01-01 %s backfill y@2021-01-01T00:00:00Z",
                              round == 0 ? "accepted" : "duplicate"));
        ctl_ok(world, ARGS("schedule", "remove", "y"));
    }
    assert_json(next_call(worker)->body, "/request",
                "{'n':0.10,'scheduled_at':'2020-01-01T00:00:00Z','as_of':'2020-01-01'}");
    ck_assert_int_eq(count_at(ctl_ok(world, ARGS("list", "--json")), "/instances"), 3);
}

TEST(a_job_that_could_never_start_its_workflow_is_not_added)
{
    g_autoptr(world_t) world = world_open("engine,scheduler");
    define(world, "kept", "'owner':'books',");
    const char *const *add = ARGS("schedule", "add", "job", "@daily");
    assert_ended(world_ctl(world, args_join(add, ARGS("--workflow", "typo"))), 1, "typo");
    assert_ended(world_ctl(world, args_join(add, ARGS("--workflow", "kept"))), 1, "owner, books");
    assert_ended(world_ctl(world, args_join(add, ARGS("[]", "--workflow", "kept"))), 2, "object");
    assert_ended(world_ctl(world, add), 2, "--workflow or --subject");
    assert_ended(world_ctl(world, ARGS("schedule", "remove", "job")), 1, "no job is named");
}

static void define_report(struct world *world, const char *members)
{
    write_file(textf("%s/t.csv", world->sources), "n\n1\n");
    const char *definition = json("{'name':'r','trades':{'file':'t.csv','columns':{'n':'number'}},"
                                  "'app':'sql','queries':{'q':'select 1 as n'},%s}",
                                  members);
    ck_assert_int_eq(
        world_ctl(world, ARGS("report", "define", world_file(world, "report.json", definition)))
            .status,
        0);
}

static bool report_job_shows(struct world *world, const char *words)
{
    return strstr(squeezed(world_ctl(world, ARGS("schedule", "show", "report:r")).out), words);
}

TEST(a_reports_job_is_reportings_but_keeps_its_pause_and_an_unknown_calendar)
{
    g_autoptr(world_t) world = world_open("reporting,scheduler");
    define_report(world, "'schedule':{'cron':'@yearly','calendars':['uk']}");
    WAIT_UNTIL(report_job_shows(world, "no calendar is named uk"));
    WAIT_UNTIL(strstr(world_server_log(world), "the schedule of r: no calendar is named uk"));
    put_calendar(world, "uk", ARGS("2020-01-02", "2200-01-02"));
    ck_assert(!report_job_shows(world, "Warning"));

    assert_ended(world_ctl(world, ARGS("schedule", "remove", "report:r")), 1, "definition");
    assert_ended(world_ctl(world, ARGS("schedule", "add", "report:r", "@daily", "--subject", "a")),
                 1, "definition");
    assert_ended(world_ctl(world, ARGS("schedule", "pause", "r")), 1, "\"report:r\"");
    ctl_ok(world, ARGS("schedule", "pause", "report:r"));
    define_report(world, "'schedule':{'cron':'@monthly','catch_up':'all','catch_up_limit':7}");
    WAIT_UNTIL(report_job_shows(world, "all, up to 7"));
    ck_assert(report_job_shows(world, "paused"));
    assert_contains(ctl_ok(world, ARGS("schedule", "resume", "report:r")), "next fires at");
}

static int reports_in(struct world *world, const char *state)
{
    return count_at(ctl_ok(world, ARGS("report", "list", "--state", state, "--json")),
                    "/instances");
}

TEST(a_report_that_skips_is_backfilled_a_few_at_a_time_and_the_rest_can_be_cancelled)
{
    g_autoptr(world_t) world = world_open("reporting,scheduler"); /* so instances stay open */
    const char *const *backfill = ARGS("schedule", "backfill", "report:r");
    const char *const *days = ARGS("--from", "2024-02-28", "--until", "2024-03-04");
    define_report(world, "'schedule':{'cron':'@daily'},'concurrency_policy':'skip'");
    WAIT_UNTIL(report_job_shows(world, "@daily"));
    ctl_ok(world, ARGS("schedule", "pause", "report:r"));
    assert_contains(ctl_ok(world, args_join(backfill, days)), "6 firings");
    WAIT_UNTIL(reports_in(world, "queued") == 3 && report_job_shows(world, "Unanswered 2"));
    assert_ended(world_ctl(world, args_join(backfill, args_join(days, ARGS("--cancel")))), 2,
                 "--cancel goes alone");
    assert_contains(ctl_ok(world, args_join(backfill, ARGS("--cancel"))), "Cancelled 2 firings");

    world_kill_server(world);
    world_start_server(world, NULL);
    assert_contains(ctl_ok(world, args_join(backfill, days)), "4 made before");
    WAIT_UNTIL(reports_in(world, "completed") == 6);
    const char *instances = ctl_ok(world, ARGS("report", "list", "--json"));
    ck_assert_int_eq(count_at(instances, "/instances"), 6);
    assert_json(instances, "/instances/4/as_of", "'2024-02-29'");
}

/* ---- Calendars ---- */

static struct finished put_file(struct world *world, const char *content, const char *const *flags)
{
    const char *path = world_file(world, "holidays", content);
    return world_ctl(world, args_join(ARGS("calendar", "put", "c", path), flags));
}

TEST(schedule_next_leaves_out_the_manuals_holidays)
{
    g_autoptr(world_t) world = world_open("scheduler");
    struct finished put = put_file(world, doc_block("doc/scheduler.org", "holidays"), NULL);
    ck_assert_str_eq(put.out, "c has 3 holidays, from 2030-01-01 to 2030-12-25\n");
    const char *const *next = ARGS("schedule", "next", "0 9 25 * *", "--calendar", "c", "--json",
                                   "--after", "2030-11-01", "--count", "2");
    struct finished found = world_ctl(world, next);
    assert_json(found.out, "", "['2030-11-25T09:00:00Z','2031-01-25T09:00:00Z']");
    assert_ended(found, 0, "no dates after 2030");
    ctl_ok(world, ARGS("calendar", "remove", "c"));
    assert_ended(world_ctl(world, next), 1, "no calendar is named");
}

TEST(files_as_people_keep_them_give_the_same_holidays)
{
    static const struct {
        const char *content, *flags[3];
    } files[] = {
        {.content = "2030-05-06 May Day\n\n2030-12-25  # Noël"},
        {.content = "\xef\xbb\xbf"
                    "Date,Name\r\n06/05/2030,May Day\r\n25/12/2030,Noël\r\n"},
        {.content =
             "Feiertage 2030;;\nLand;Name;Datum\nDE;May Day;06.05.2030\nDE;Noël;25.12.2030\n"},
        {.content =
             "Day\tDate\tHoliday\nMonday\t5/6/2030\tMay Day\nWed\t12/25/2030\tNoël\nPage 1 of 1\n"},
        {.content = "2030\nMonday, May 6, 2030 - May Day\nWednesday, December 25, 2030 - Noël\n"},
        {.content = "date,name\n\"May 6, 2030\",\"May\nDay\"\n\"Dec 25, 2030\",Noël\n"},
        {.content = "May Day|20300506\nNoël|20301225\n"},
        {"n,Date,Observed\nMay Day,2030-05-05,2030-05-06\nNoël,2030-12-25,2030-12-25",
         {"--column", "observed"}},
        {"30-05-06,May Day\n30-12-25,Noël", {"--date-order", "ymd"}},
    };
    g_autoptr(world_t) world = world_open("scheduler");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        assert_ended(put_file(world, files[i].content, files[i].flags), 0, "");
        assert_json(world_ok(world, SC_SUBJECT_CALENDARS_GET, json("{'name':'c'}")), "/holidays",
                    "[{'date':'2030-05-06','name':'May Day'},{'date':'2030-12-25','name':'Noël'}]");
    }
}

TEST(a_file_that_could_be_misread_is_refused_with_its_cause)
{
    static const char *const files[][2] = {
        {"01/01/2030\n06/05/2030\n", "line 2: \"06/05/2030\" may have its day or its month first"},
        {"25/12/2030\n12/26/2030\n", "line 2: \"12/26/2030\" has its day and month the other way"},
        {"2030-02-30\n2030-12-25\n", "line 1: \"2030-02-30\" is not a date"},
        {"2030-01-01\n25 December\n", "line 2: \"25 December\" is not a date"},
        {"2030-01-01\nEaster\n2030-12-25\n", "line 2: \"Easter\" is not a date"},
        {"2030-12-24 to 2030-12-26\n", "has two dates"},
        {"2030-12-24,2030-12-26\n", "--column"},
        {"2030-12-25,No\xebl\n", "not UTF-8"},
        {"date,name\n", "no dates"},
        {"", "no dates"},
    };
    g_autoptr(world_t) world = world_open("scheduler");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_ended(put_file(world, files[i][0], NULL), 1, files[i][1]);
    const char *half_filled = "Date,Observed\n2030-01-01,\n2030-05-05,2030-05-06\n";
    assert_ended(put_file(world, half_filled, ARGS("--column", "Observed")), 1, "line 2");
}
