/* Holidays, and calendars that are missing, in use or used up. */
#include "tests/scheduler/rig.h"

#define NOON(day) "2030-01-" day "T12:00:00Z"

TEST(a_holiday_of_any_calendar_is_passed_over_by_its_date_in_the_zone)
{
    begin();
    put_calendar(world, "a", ARGS("2030-01-02"));
    put_calendar(world, "b", ARGS("2030-01-03"));
    const char *job =
        put_job_with("0 1 * * *", "'time_zone':'Pacific/Auckland','calendars':['a','b']");
    assert_json(job, "/next_at", "'" NOON("03") "'");
    for (const char *const *noon = ARGS(NOON("01"), NOON("02"), NOON("03")); *noon; noon++)
        set_clock(*noon);
    accept_last_firing(NOON("03"));
    ck_assert_str_eq(history_of(world, "job"), "2030-01-01T12:00:00Z passed_over holiday\n"
                                               "2030-01-02T12:00:00Z passed_over holiday\n"
                                               "2030-01-03T12:00:00Z accepted null\n");
    assert_json(ask_about_job(SC_SUBJECT_JOBS_HISTORY), "/history/1/note", "'Rest (b)'");
    end();
}

TEST(a_holiday_of_a_frequent_job_is_one_entry)
{
    begin();
    put_calendar(world, "a", ARGS("2030-01-01"));
    put_job_with("* * * * * *", "'calendars':['a']");
    set_clock(DAY "08:59:32Z");
    start_at("2030-01-02T00:00:00Z");
    accept_last_firing("2030-01-02T00:00:00Z");
    assert_contains(history_of(world, "job"), DAY "08:59:31Z passed_over holiday x54029\n2030");
    end();
}

TEST(the_latest_firing_to_catch_up_on_is_no_holiday)
{
    begin();
    put_calendar(world, "a", ARGS("2030-01-04"));
    put_job_with("0 12 * * *", "'calendars':['a']");
    start_at("2030-01-05T08:00:00Z");
    accept_last_firing(NOON("03"));
    ck_assert_str_eq(history_of(world, "job"), "2030-01-01T12:00:00Z passed_over missed x2\n"
                                               "2030-01-03T12:00:00Z accepted catch_up\n"
                                               "2030-01-04T12:00:00Z passed_over holiday\n");
    end();
}

TEST(a_changed_calendar_counts_from_now_on)
{
    begin();
    put_calendar(world, "a", ARGS("2030-01-01"));
    put_job_with("@hourly", "'calendars':['a'],'catch_up':'all'");
    set_clock(DAY "10:30:00Z");
    assert_idle_until("2030-01-02T00:00:00Z");
    put_calendar(world, "a", ARGS("2030-12-25"));
    assert_idle_until(DAY "11:00:00Z");
    end();
}

TEST(a_job_cannot_name_a_missing_calendar_nor_lose_its_own)
{
    begin();
    const char *job = json("{'name':'job','cron':'@daily','subject':'a','calendars':['uk']}");
    assert_contains(world_refused(world, SC_SUBJECT_JOBS_PUT, job, "not_found"), "\"uk\"");
    put_calendar(world, "uk", ARGS("2030-12-25"));
    put_calendar(world, "u", ARGS("2030-12-25"));
    world_ok(world, SC_SUBJECT_JOBS_PUT, job);
    const char *list = world_ok(world, SC_SUBJECT_CALENDARS_LIST, "");
    assert_json(list, "/calendars/0/jobs", "0");
    assert_json(list, "/calendars/1/jobs", "1");
    const char *uk = json("{'name':'uk'}");
    assert_contains(world_refused(world, SC_SUBJECT_CALENDARS_REMOVE, uk, "conflict"), "\"job\"");
    world_ok(world, SC_SUBJECT_CALENDARS_REMOVE, json("{'name':'u'}"));
    ask_about_job(SC_SUBJECT_JOBS_REMOVE);
    assert_json(world_ok(world, SC_SUBJECT_CALENDARS_REMOVE, uk), "/removed", "true");
    assert_json(world_ok(world, SC_SUBJECT_CALENDARS_LIST, ""), "/calendars", "[]");
    end();
}

TEST(a_calendar_that_runs_out_warns_beforehand_and_stops_nothing)
{
    begin();
    put_calendar(world, "a", ARGS("2030-05-01"));
    put_job_with("0 0 1,15 * *", "'calendars':['a'],'catch_up':'none'");
    set_clock("2030-12-01T12:00:00Z");
    ck_assert_str_eq(job_at(world, "job", "/warning"), "null");
    set_clock("2030-12-03T12:00:00Z");
    assert_contains(job_at(world, "job", "/warning"), "the calendar a has no dates for 2031");
    set_clock("2030-12-31T12:00:00Z");
    set_clock("2031-01-01T00:00:00Z");
    accept_last_firing("2031-01-01T00:00:00Z");
    assert_contains(job_at(world, "job", "/last_firing/note"), "no dates for 2031");
    assert_contains(world_server_log(world), "no dates for 2031");
    end();
}

TEST(a_bad_calendar_is_refused_and_leaves_the_old_one)
{
    begin();
    put_calendar(world, "a", ARGS("2030-05-01", "2030-01-01", "2030-05-01"));
    for (const char *const *list = ARGS("", "{'date':'2030-02-30'}", "'2030-01-01'"); *list; list++)
        assert_contains(world_refused(world, SC_SUBJECT_CALENDARS_PUT,
                                      json("{'name':'a','holidays':[%s]}", *list), "invalid"),
                        "holidays");
    assert_json(world_ok(world, SC_SUBJECT_CALENDARS_LIST, ""), "/calendars",
                "[{'name':'a','dates':2,'first':'2030-01-01','last':'2030-05-01','jobs':0}]");
    end();
}
