/* What each signal reads from the other roles. */
#include "proto/schedules.h"
#include "tests/reporting/reports.h"
#include "tests/tools/alerts/rig.h"

#define LATE "'signal':'report_late','report':'risk','by':'07:00'"
#define NONE "{'success':true,'instances':[]}"
#define ONE "{'success':true,'instances':[{'report_instance_id':'i','state':'completed'}]}"

static const char *real_tick(int minutes_on)
{
    int64_t now_ns = g_get_real_time() * (SC_SECOND / G_USEC_PER_SEC);
    return textf("%s", sc_instant_text((now_ns / SC_MINUTE + minutes_on) * SC_MINUTE).text);
}

static void start_run_of(const char *step)
{
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, json("{'type':'t','steps':[%s]}", step));
    world_ok(world, SC_SUBJECT_START,
             json("{'type':'t','instance_id':'a','request':{},'labels':{'desk':'fx'}}"));
}

TEST(a_failure_counts_once_its_minute_is_over_and_until_the_window_has_passed)
{
    begin("engine", real_tick(0));
    struct responder *worker = responder_open(world, "do.it");
    start_run_of("{'name':'s','subject':'do.it','retry':{'attempts':1}}");
    call_answer(next_call(worker), "failed", "no");
    int64_t ended_ns;
    ck_assert(sc_instant_parse(text_at(world_ended_run(world, "a"), "/ended_at"), &ended_ns));
    jump_to(sc_instant_text(ended_ns / SC_MINUTE * SC_MINUTE).text);
    put_rule("'metric':'failed','above':0,'over':'2m',"
             "'query':{'labels':{'desk':'fx'},'group_by':['type','failure_reason']}");
    ck_assert_str_eq(rule_at("/state"), "ok");
    tick();
    assert_json(last_notice(), "/group", "{'type':'t','failure_reason':'step_failed'}");
    tick();
    ck_assert_str_eq(events(), "firing");
    tick();
    ck_assert_str_eq(events(), "firing resolved");
    end();
}

TEST(a_subject_with_no_worker_fires_until_one_comes)
{
    begin("engine", real_tick(2));
    start_run_of("{'name':'s','subject':'do.it'}");
    WAIT_UNTIL(json_is(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/subjects/0/no_worker", "1"));
    put_rule("'signal':'no_worker'");
    for (int tries = 0; tries < 3 && !*events(); tries++)
        tick();
    assert_contains(last_notice(), "no worker serves do.it");
    call_complete(next_call(responder_open(world, "do.it")), "{}");
    world_ended_run(world, "a");
    tick();
    ck_assert_str_eq(events(), "firing resolved");
    end();
}

static const char *status_with(const char *members, int no_worker)
{
    return textf("{'success':true,'queued_runs':3,'open_runs':50,%s'subjects':["
                 "{'subject':'a','unanswered':2,'waiting':9,'no_worker':%d},"
                 "{'subject':'b','unanswered':1,'waiting':0,'no_worker':0}]}",
                 members, no_worker);
}

TEST(backlogs_share_one_status)
{
    begin(NULL, DAY "09:00:00Z");
    struct stand_in *engine = stand_in_on(SC_SUBJECT_STATUS, status_with("", 0));
    put_rule_named("queued", "'signal':'backlog','of':'queued_runs','above':3");
    put_rule_named("b", "'signal':'backlog','subject':'b','above':10");
    put_rule("'signal':'backlog','above':10");
    ck_assert_str_eq(events(), "firing");
    assert_contains(last_notice(), "the backlog of commands on a is 11, which is above 10");
    put_rule_named("open", "'signal':'backlog','of':'open_runs','above':3");
    assert_contains(last_notice(), "the number of open runs is 50");
    engine->questions = 0;
    tick();
    ck_assert_int_eq(engine->questions, 1);
    end();
}

TEST(neither_a_restart_of_the_engine_nor_a_resend_passes_for_a_worker)
{
    begin(NULL, DAY "09:00:00Z");
    struct stand_in *engine = stand_in_on(SC_SUBJECT_STATUS, status_with("", 2));
    put_rule("'signal':'no_worker'");
    const char *const *lulls =
        ARGS("'catch':'catching_up',", "'started_at':'" DAY "09:02:29Z',", "");
    for (; *lulls; lulls++) {
        answer_with(engine, status_with(*lulls, 0));
        tick();
    }
    ck_assert_str_eq(events(), "firing");
    tick();
    ck_assert_str_eq(events(), "firing resolved");
    end();
}

TEST(a_report_that_was_never_triggered_is_late)
{
    begin("reporting", DAY "06:59:00Z");
    put_rule(LATE);
    ck_assert_str_eq(rule_at("/state"), "ok");
    tick();
    assert_contains(last_notice(),
                    "the report risk for 2030-01-01 was due by 07:00 UTC and has not "
                    "completed; it has not been triggered");
    end();
}

TEST(a_real_report_that_completes_resolves_its_alert)
{
    begin("engine,reporting,compute", AS_OF "T07:00:00Z");
    define_total(world, "risk", NULL);
    ended_report(world, trigger(world, "risk"));
    put_rule(LATE);
    assert_contains(last_notice(), "is failed: ");
    write_file(textf("%s/trades.csv", world->sources), "Book,Amount\nA,1\n");
    assert_json(ended_report(world, trigger(world, "risk")), "/state", "'completed'");
    tick();
    ck_assert_str_eq(events(), "firing resolved");
    end();
}

TEST(a_late_report_resolves_when_it_completes_and_is_then_not_asked_about)
{
    begin(NULL, DAY "11:59:00Z");
    struct stand_in *reporting = stand_in_on(SC_REPORT_SUBJECT_INSTANCES_LIST, NONE);
    put_rule(LATE ",'time_zone':'America/New_York'");
    ck_assert_str_eq(events(), "");
    tick();
    answer_with(reporting, ONE);
    tick();
    assert_json(reporting->last_question, "/current", "true");
    answer_with(reporting, NONE);
    tick();
    ck_assert_str_eq(events(), "firing resolved");
    end();
}

TEST(a_report_that_never_came_is_withdrawn_when_the_next_is_due)
{
    begin(NULL, DAY "07:00:00Z");
    struct stand_in *reporting = stand_in_on(SC_REPORT_SUBJECT_INSTANCES_LIST, NONE);
    put_rule(LATE);
    jump_to("2030-01-02T06:59:00Z");
    answer_with(reporting, ONE);
    tick();
    ck_assert_str_eq(events(), "firing withdrawn");
    end();
}

/* Friday the 4th and Monday the 7th are holidays. */
static const struct {
    const char *members, *now, *as_of;
} debts[] = {
    {"'as_of':'same_day'", "2030-01-07T12:00:00Z", "2030-01-03"},
    {"'as_of':'previous_day'", "2030-01-08T07:00:00Z", "2030-01-07"},
    {"'as_of':'previous_working_day'", "2030-01-08T07:00:00Z", "2030-01-03"},
    {"'time_zone':'Pacific/Auckland'", "2030-01-07T18:00:00Z", "2030-01-08"},
    {"'time_zone':'Europe/London'", "2030-04-01T06:00:00Z", "2030-04-01"},
};

TEST_ROUNDS(the_date_owed_follows_days_holidays_and_the_zone, G_N_ELEMENTS(debts))
{
    begin("scheduler", DAY "00:00:00Z");
    stand_in_on(SC_REPORT_SUBJECT_INSTANCES_LIST, NONE);
    world_ok(world, SC_SUBJECT_CALENDARS_PUT,
             json("{'name':'c','holidays':[{'date':'2030-01-04'},{'date':'2030-01-07'}]}"));
    put_rule(textf(LATE ",'days':'mon-fri','calendars':['c'],%s", debts[_i].members));
    jump_to(debts[_i].now);
    ck_assert_str_eq(rule_at("/alerts/0/group/as_of"), debts[_i].as_of);
    end();
}

TEST(a_missing_calendar_blinds_the_rule)
{
    begin("scheduler", DAY "08:00:00Z");
    put_rule(LATE ",'calendars':['c']");
    ck_assert_str_eq(rule_at("/cause"), "no calendar is named \"c\"");
    end();
}
