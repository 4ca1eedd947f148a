/* Firings: their ids, their order and their answers. */
#include "scheduler/firings.h"
#include "tests/scheduler/rig.h"

TEST(a_firing_carries_its_id_instant_date_and_the_body_unchanged)
{
    begin();
    const char *body = json("{'n': 9007199254740993, 'x':0.10, 's':'a\\u0000b'}");
    world_ok(world, SC_SUBJECT_JOBS_PUT,
             json("{'name':'job','cron':'0 23 * * *','time_zone':'Pacific/Honolulu',"
                  "'subject':'to.job','body':%s}",
                  body));
    set_clock(DAY "08:59:59.999Z");
    assert_idle_until(DAY "09:00:00Z");
    set_clock(DAY "09:00:00Z");
    const struct call *firing = expect_firing(DAY "09:00:00Z");
    ck_assert_str_eq(firing->body, body);
    ck_assert_str_eq(id_of(firing), "job@" DAY "09:00:00Z");
    ck_assert_str_eq(sc_message_header(firing->message, SC_HEADER_AS_OF), "2029-12-31");
    ck_assert_str_eq(job_at(world, "job", "/last_firing/state"), "unanswered");
    call_complete(firing, "");
    wait_for_answers();
    assert_json(job_at(world, "job", "/last_firing"), "",
                "{'id':'job@" DAY "09:00:00Z','scheduled_at':'" DAY "09:00:00Z',"
                "'as_of':'2029-12-31','state':'accepted','answered_at':'" DAY "09:00:00Z',"
                "'last_scheduled_at':null,'count':1,'reason':null,'note':null,'answer':null,"
                "'code':null,'message':null}");
    end();
}

TEST(the_longest_names_still_have_ids_of_their_own)
{
    struct firing_id one = firing_id(textf("%0200d", 1), 0), two = firing_id(textf("%0200d", 2), 0);
    ck_assert_ptr_null(sc_id_fault(one.text));
    ck_assert_str_ne(one.text, two.text);
    ck_assert(g_str_has_suffix(firing_id(textf("%0180d", 1), 0).text, "@1970-01-01T00:00:00Z"));
    ck_assert_uint_eq(strlen(firing_id(textf("%0179d", 1), 0).text), SC_ID_BYTES_MAX);
}

TEST(a_refusal_is_recorded_and_logged_and_the_job_goes_on)
{
    begin();
    put_job(world, "job", "@hourly");
    set_clock(DAY "09:00:00Z");
    call_complete(expect_firing(DAY "09:00:00Z"),
                  json("{'success':false,'code':'not_found','message':'no such report'}"));
    wait_for_answers();
    ck_assert_str_eq(job_at(world, "job", "/last_firing/state"), "refused");
    ck_assert_str_eq(job_at(world, "job", "/last_firing/code"), "not_found");
    ck_assert_str_eq(job_at(world, "job", "/last_firing/message"), "no such report");
    assert_contains(world_server_log(world),
                    "job job: the firing of " DAY "09:00:00Z was refused (not_found): no such");
    set_clock(DAY "10:00:00Z");
    expect_firing(DAY "10:00:00Z");
    end();
}

TEST(after_downtime_only_the_latest_missed_firing_fires)
{
    begin();
    put_job(world, "job", "@hourly");
    start_at("2031-06-01T12:30:00Z");
    accept_last_firing("2031-06-01T12:00:00Z");
    assert_contains(world_server_log(world),
                    "missed its firings from " DAY "09:00:00Z to 2031-06-01T11:00:00Z");
    start_at("2031-06-01T12:30:00Z");
    set_clock("2031-06-01T12:31:00Z");
    assert_idle_until("2031-06-01T13:00:00Z");
    end();
}

TEST(even_a_short_downtime_fires_only_the_latest)
{
    begin();
    put_job(world, "job", "* * * * * *");
    start_at(DAY "08:59:33Z");
    accept_last_firing(DAY "08:59:33Z");
    end();
}

TEST(a_stall_of_some_seconds_loses_no_firing)
{
    begin();
    put_job(world, "job", "* * * * * *");
    set_clock(DAY "08:59:33Z");
    call_complete(expect_firing(DAY "08:59:31Z"), "");
    call_complete(expect_firing(DAY "08:59:32Z"), "");
    accept_last_firing(DAY "08:59:33Z");
    end();
}

TEST(a_jump_of_the_clock_either_way_fires_nothing_twice)
{
    begin();
    put_job(world, "job", "@hourly");
    wall_clock_ns += SC_DAY; /* with no request to wake the scheduler */
    accept_last_firing("2030-01-02T08:00:00Z");
    set_clock(DAY "09:00:00Z");
    assert_contains(world_server_log(world), "the wall clock jumped forward");
    assert_contains(world_server_log(world), "the wall clock jumped back");
    assert_contains(world_server_log(world), "jobs have seen the clock at 2030-01-02T08:00:00Z");
    assert_contains(job_at(world, "job", "/warning"), "not fire before 2030-01-02T08:00:00Z");
    put_job(world, "job", "0,30 * * * *");
    start_at(DAY "09:30:00Z");
    set_clock("2030-01-02T08:00:00Z");
    ck_assert_str_eq(job_at(world, "job", "/warning"), "null");
    assert_idle_until("2030-01-02T08:30:00Z");
    end();
}

TEST(a_new_or_edited_job_never_fires_in_the_past)
{
    begin();
    assert_json(put_job(world, "job", "0 8 * * *"), "/next_at", "'2030-01-02T08:00:00Z'");
    set_clock(DAY "12:00:00Z");
    assert_json(put_job(world, "job", "0 11 * * *"), "/next_at", "'2030-01-02T11:00:00Z'");
    ck_assert_str_eq(job_at(world, "job", "/last_firing"), "null");
    end();
}

TEST(the_same_job_again_keeps_a_missed_firing)
{
    begin();
    put_job(world, "job", "0 9 * * *");
    start_at(DAY "12:00:00Z");
    const char *same = json("{'subject':'to.job','body':{ },'time_zone':'UTC','name':'job',"
                            "'cron':'0 9 * * *'}");
    assert_json(world_ok(world, SC_SUBJECT_JOBS_PUT, same), "/changed", "false");
    accept_last_firing(DAY "09:00:00Z");
    end();
}

TEST(an_edit_redirects_an_unanswered_firing)
{
    begin();
    world_ok(world, SC_SUBJECT_JOBS_PUT, json("{'name':'job','cron':'@hourly','subject':'typo'}"));
    set_clock(DAY "09:00:00Z");
    put_job(world, "job", "@daily");
    accept_last_firing(DAY "09:00:00Z");
    end();
}

TEST(a_removed_job_stops_and_has_the_same_ids_if_it_returns)
{
    begin();
    put_job(world, "job", "@hourly");
    set_clock(DAY "09:00:00Z");
    const struct call *before = next_call(responder);
    world_ok(world, SC_SUBJECT_JOBS_REMOVE, json("{'name':'job'}"));
    assert_contains(world_server_log(world), "job job was removed with unanswered firings");
    set_clock(DAY "08:00:00Z");
    put_job(world, "job", "@hourly");
    assert_idle_until(DAY "09:00:00Z");
    responder = responder_open(world, "to.job");
    set_clock(DAY "09:00:00Z");
    ck_assert_str_eq(id_of(next_call(responder)), id_of(before));
    end();
}

TEST(a_dead_subject_gets_a_bounded_backlog_in_order_and_then_the_latest)
{
    begin();
    responder_leave(responder);
    put_job(world, "job", "* * * * *");
    for (int minute = 0; minute < 30; minute++)
        set_clock(textf(DAY "09:%02d:00Z", minute));
    ck_assert_str_eq(job_at(world, "job", "/unanswered"), textf("%d", FIRINGS_UNANSWERED_MAX));
    ck_assert_str_eq(job_at(world, "job", "/next_at"), "null");
    assert_contains(world_server_log(world), "makes no more until it has fewer");
    start_at(DAY "09:29:30Z");
    responder = responder_open(world, "to.job");
    for (int minute = 0; minute < FIRINGS_UNANSWERED_MAX; minute++)
        call_complete(expect_firing(textf(DAY "09:%02d:00Z", minute)), "");
    accept_last_firing(DAY "09:29:00Z");
    assert_idle_until(DAY "09:30:00Z");
    end();
}

TEST(ten_thousand_jobs_due_at_once_all_fire_beside_a_dead_subject)
{
    enum { LIVE = 10000, DEAD = 2 * OUTBOX_WINDOW };
    begin();
    for (int i = 0; i < DEAD + LIVE; i++) {
        const char *job = json("{'name':'%05d','cron':'@hourly','subject':'to.%s'}", i,
                               i < DEAD ? "nobody" : "job");
        ck_assert_int_eq(natsConnection_PublishString(world->nats, SC_SUBJECT_JOBS_PUT, job),
                         NATS_OK);
    }
    put_job(world, "last", "@yearly");
    set_clock(DAY "09:00:00Z");
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    while (g_hash_table_size(ids) < LIVE) {
        const struct call *firing = next_call(responder);
        g_hash_table_add(ids, (void *)id_of(firing));
        natsConnection_PublishString(world->nats, natsMsg_GetReply(firing->message), "");
    }
    ck_assert_str_eq(job_at(world, "00000", "/last_firing/state"), "unanswered");
    end();
}
