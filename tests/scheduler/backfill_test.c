/* Firing a past range. */
#include "tests/scheduler/rig.h"

static const char *backfill(const char *members)
{
    return world_ok(world, SC_SUBJECT_JOBS_BACKFILL, json("{'name':'job',%s}", members));
}

static const char *refusal_of(const char *members, const char *code)
{
    return world_refused(world, SC_SUBJECT_JOBS_BACKFILL, json("{'name':'job',%s}", members), code);
}

TEST(a_range_fires_in_order_across_a_restart_and_only_what_was_refused_fires_again)
{
    begin();
    put_calendar(world, "a", ARGS("2029-12-25"));
    put_job_with("0 0 * * *", "'time_zone':'Asia/Tokyo','calendars':['a']");
    const char *range = "'from':'2029-12-24','until':'2029-12-27'";
    assert_json(backfill(textf("%s,'dry_run':true", range)), "",
                "{'success':true,'count':3,'first':'2029-12-23T15:00:00Z',"
                "'last':'2029-12-26T15:00:00Z','made_before':0,'on_holidays':1,'warning':null}");
    ck_assert_str_eq(history_of(world, "job"), "");

    backfill(range);
    assert_json(backfill(range), "/made_before", "3");
    start_at(DAY "09:00:00Z");
    responder_leave(responder);
    responder = responder_open(world, "to.job");
    const struct call *first = expect_firing("2029-12-23T15:00:00Z");
    ck_assert_str_eq(sc_message_header(first->message, SC_HEADER_AS_OF), "2029-12-24");
    ck_assert_str_eq(sc_message_header(first->message, SC_HEADER_FIRING_REASON), "backfill");
    call_complete(first, "");
    call_answer(expect_firing("2029-12-25T15:00:00Z"), "failed", "no ledger");
    accept_last_firing("2029-12-26T15:00:00Z");

    assert_json(backfill(range), "/count", "1");
    accept_last_firing("2029-12-25T15:00:00Z");
    assert_json(backfill(range), "/count", "0");
    end();
}

TEST(a_backfill_does_not_hold_up_the_schedule)
{
    begin();
    put_job(world, "job", "@hourly");
    assert_json(backfill("'from':'2029-12-30','until':'2031-01-01'"), "/last",
                "'" DAY "08:00:00Z'");
    expect_firing("2029-12-30T00:00:00Z");
    set_clock(DAY "09:00:00Z");
    expect_firing(DAY "09:00:00Z");
    assert_json(backfill("'from':'" DAY "09:00:00Z'"), "/made_before", "1");
    end();
}

TEST(a_cancel_drops_only_the_backfill_that_waits_and_a_later_one_makes_it_again)
{
    begin();
    put_job(world, "job", "@hourly");
    const char *range = "'from':'" DAY "01:00:00Z','until':'" DAY "03:00:00Z'";
    backfill(range);
    call_complete(expect_firing(DAY "01:00:00Z"), "");
    const struct call *heard = expect_firing(DAY "02:00:00Z");
    set_clock(DAY "09:00:00Z");
    assert_json(ask_about_job(SC_SUBJECT_JOBS_CANCEL_BACKFILL), "/cancelled", "2");
    assert_json(ask_about_job(SC_SUBJECT_JOBS_CANCEL_BACKFILL), "/cancelled", "0");
    call_complete(heard, "");

    start_at(DAY "09:00:01Z");
    responder_leave(responder);
    responder = responder_open(world, "to.job");
    const struct call *timely = expect_firing(DAY "09:00:00Z");
    ck_assert_ptr_null(sc_message_header(timely->message, SC_HEADER_FIRING_REASON));
    call_complete(timely, "");
    wait_for_answers();
    assert_contains(history_of(world, "job"), DAY "02:00:00Z cancelled backfill");

    assert_json(backfill(range), "/count", "2");
    call_complete(expect_firing(DAY "02:00:00Z"), "");
    accept_last_firing(DAY "03:00:00Z");
    end();
}

TEST(a_paused_job_is_backfilled_and_stays_paused)
{
    begin();
    put_job(world, "job", "@hourly");
    ask_about_job(SC_SUBJECT_JOBS_PAUSE);
    set_clock(DAY "09:30:00Z");
    backfill("'from':'" DAY "09:00:00Z'");
    accept_last_firing(DAY "09:00:00Z");
    assert_idle_until("null");
    set_clock(DAY "08:00:00Z");
    assert_json(ask_about_job(SC_SUBJECT_JOBS_RESUME), "/next_at", "'" DAY "10:00:00Z'");
    end();
}

TEST(a_range_that_is_too_long_or_no_range_is_refused_whole)
{
    begin();
    put_job(world, "job", "* * * * * *");
    const char *message = refusal_of("'from':'2029-01-01','until':'2029-12-31'", "too_large");
    assert_contains(message, "31536000 firings");
    assert_contains(message, "before 2029-01-01T00:16:40Z");
    assert_contains(refusal_of("'from':'2030-01-02'", "invalid"), "future");
    assert_contains(refusal_of("'from':'2029-01-02','until':'2029-01-01'", "invalid"), "after");
    assert_contains(refusal_of("'from':'01/02/2029'", "invalid"), "from: must be a date");
    ck_assert_str_eq(history_of(world, "job"), "");

    backfill("'from':'2029-01-01','until':'2029-01-01T00:16:39Z'");
    assert_contains(refusal_of("'from':'" DAY "08:59:30Z'", "too_large"), "room for 0");
    end();
}
