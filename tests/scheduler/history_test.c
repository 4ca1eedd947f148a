/* What a job makes of the firings that it misses or is paused for, and the record of it. */
#include "tests/scheduler/rig.h"

TEST(a_year_of_missed_seconds_is_one_entry)
{
    begin();
    put_job(world, "job", "* * * * * *");
    start_at("2031-01-01T08:59:31.5Z");
    accept_last_firing("2031-01-01T08:59:31Z");
    ck_assert_str_eq(history_of(world, "job"), DAY "08:59:31Z passed_over missed x31536000\n"
                                                   "2031-01-01T08:59:31Z accepted catch_up\n");
    assert_json(ask_about_job(SC_SUBJECT_JOBS_HISTORY), "/history/1/last_scheduled_at",
                "'2031-01-01T08:59:30Z'");
    end();
}

TEST(catch_up_none_makes_no_missed_firing_and_joins_its_outages)
{
    begin();
    put_job_with("@hourly", "'catch_up':'none'");
    start_at(DAY "11:30:00Z");
    start_at(DAY "12:30:00Z");
    set_clock(DAY "13:00:01Z");
    accept_last_firing(DAY "13:00:00Z");
    ck_assert_str_eq(history_of(world, "job"),
                     DAY "09:00:00Z passed_over missed x4\n" DAY "13:00:00Z accepted null\n");
    end();
}

TEST(catch_up_all_makes_the_last_few_in_order_across_a_restart)
{
    begin();
    put_job_with("@hourly", "'catch_up':'all','catch_up_limit':3");
    start_at(DAY "13:30:00Z");
    call_complete(expect_firing(DAY "11:00:00Z"), "");
    WAIT_UNTIL(g_str_equal(job_at(world, "job", "/unanswered"), "2"));
    start_at(DAY "13:40:00Z");
    responder_leave(responder);
    responder = responder_open(world, "to.job");
    call_complete(expect_firing(DAY "12:00:00Z"), "");
    accept_last_firing(DAY "13:00:00Z");
    assert_contains(history_of(world, "job"),
                    DAY "09:00:00Z passed_over missed x2\n" DAY "11:00:00Z accepted catch_up\n");
    end();
}

TEST(catch_up_all_fires_nothing_twice_when_the_clock_jumps_a_day_each_way)
{
    begin();
    put_job_with("0 9,21 * * *", "'catch_up':'all'");
    set_clock("2030-01-02T08:59:30Z");
    call_complete(expect_firing(DAY "09:00:00Z"), "");
    accept_last_firing(DAY "21:00:00Z");
    set_clock(DAY "08:59:30Z");
    ask_about_job(SC_SUBJECT_JOBS_PAUSE);
    ask_about_job(SC_SUBJECT_JOBS_RESUME);
    start_at(DAY "09:00:00Z");
    set_clock("2030-01-02T09:00:00Z");
    accept_last_firing("2030-01-02T09:00:00Z");
    ck_assert_int_eq(count_at(ask_about_job(SC_SUBJECT_JOBS_HISTORY), "/history"), 3);
    end();
}

TEST(a_clock_that_goes_back_past_the_start_does_not_make_firings_missed)
{
    begin();
    set_clock("2029-12-31T08:59:30Z");
    put_job_with("@hourly", "'catch_up':'none'");
    set_clock("2029-12-31T09:00:01Z");
    accept_last_firing("2029-12-31T09:00:00Z");
    end();
}

TEST(a_pause_outlasts_an_edit_and_a_restart_and_its_firings_are_never_made)
{
    begin();
    put_job_with("@hourly", "'catch_up':'all'");
    assert_json(ask_about_job(SC_SUBJECT_JOBS_PAUSE), "/changed", "true");
    set_clock(DAY "10:00:00Z");
    assert_json(ask_about_job(SC_SUBJECT_JOBS_PAUSE), "/paused_at", "'" DAY "08:59:30Z'");
    assert_json(put_job_with("*/30 * * * *", "'catch_up':'all'"), "/next_at", "null");
    start_at(DAY "11:10:00Z");
    ask_about_job(SC_SUBJECT_JOBS_RESUME);
    assert_idle_until(DAY "11:30:00Z");
    ck_assert_str_eq(history_of(world, "job"), DAY "09:00:00Z passed_over paused x4\n");
    end();
}

TEST(an_edit_records_what_a_job_with_a_dead_subject_has_missed)
{
    begin();
    responder_leave(responder);
    put_job_with("* * * * *", "'catch_up':'all'");
    set_clock(DAY "09:19:00Z");
    set_clock(DAY "09:29:00Z");
    put_job(world, "job", "@daily");
    assert_contains(history_of(world, "job"), DAY "09:20:00Z passed_over missed x10\n");
    end();
}

/* Gives the count, and the last entry. */
static int read_history(const char **oldest)
{
    int count = 0;
    const char *cursor = "null";
    do {
        const char *page = world_ok(world, SC_SUBJECT_JOBS_HISTORY,
                                    json("{'name':'job','limit':700,'cursor':%s}", cursor));
        int length = count_at(page, "/history");
        count += length;
        *oldest = json_at(page, textf("/history/%d", length - 1));
        cursor = json_at(page, "/cursor");
    } while (!g_str_equal(cursor, "null"));
    return count;
}

static void answer_at_once(natsConnection *nats, natsSubscription *subscription G_GNUC_UNUSED,
                           natsMsg *message, void *context G_GNUC_UNUSED)
{
    natsConnection_PublishString(nats, natsMsg_GetReply(message), "");
    natsConnection_Flush(nats);
    natsMsg_Destroy(message);
}

TEST(the_history_is_paged_and_keeps_only_its_last_entries)
{
    begin();
    responder_leave(responder);
    natsSubscription *worker;
    ck_assert(!natsConnection_Subscribe(&worker, world->nats, "to.job", answer_at_once, NULL));
    put_job_with("* * * * *", "'catch_up':'all','catch_up_limit':1000");
    for (const char *const *day = ARGS("02", "03"); *day; day++) {
        set_clock(textf("2030-01-%sT00:00:30Z", *day));
        wait_for_answers();
    }
    set_clock("2030-01-03T02:00:30Z");
    const char *oldest;
    ck_assert_int_eq(read_history(&oldest), SC_HISTORY_ENTRIES_MAX);
    /* 901 firings, one entry for those missed, 1,000 and 120 make 22 too many. */
    assert_json(oldest, "/scheduled_at", "'" DAY "09:22:00Z'");
    world_refused(world, SC_SUBJECT_JOBS_HISTORY, json("{'name':'job','cursor':'x'}"), "invalid");
    natsSubscription_Destroy(worker);
    end();
}
