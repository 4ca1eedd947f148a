/* Scheduled definitions: their jobs, and the way from a firing to a result. */
#include <stdio.h>

#include "proto/schedules.h"
#include "tests/reporting/reports.h"

#define YEARLY "'schedule':{'cron':'0 0 1 1 *','time_zone':'Asia/Tokyo'}"

/* Once the scheduler has heard all that reporting has to tell it. */
static const char *jobs(struct world *world)
{
    WAIT_UNTIL(stored(world, "SELECT count(*) FROM outbox WHERE key LIKE 'job/%'") == 0);
    return json_at(world_ok(world, SC_SUBJECT_JOBS_LIST, ""), "/jobs");
}

TEST(a_definition_has_one_job_for_as_long_as_it_has_a_schedule)
{
    g_autoptr(world_t) world = world_open("reporting,scheduler");
    define_total(world, "sum", "'schedule':{'cron':'@yearly'}");
    define_total(world, "sum", YEARLY);
    ck_assert_int_eq(count_at(jobs(world), ""), 1);
    assert_json(jobs(world), "/0/name", "'report:sum'");
    assert_json(jobs(world), "/0/time_zone", "'Asia/Tokyo'");

    define_total(world, "sum", NULL);
    assert_json(jobs(world), "", "[]");
    define_total(world, "sum", YEARLY);
    ck_assert_int_eq(count_at(jobs(world), ""), 1);
    world_ok(world, SC_REPORT_SUBJECT_DEFINITIONS_REMOVE, json("{'name':'sum'}"));
    assert_json(jobs(world), "", "[]");
}

TEST(a_scheduler_that_was_away_or_is_new_gets_the_jobs_as_they_are_now)
{
    g_autoptr(world_t) world = world_open("reporting,scheduler");
    define_total(world, "dropped", YEARLY);
    ck_assert_int_eq(count_at(jobs(world), ""), 1);
    restart_after_kill(world, ARGS("--role", "reporting"));
    define_total(world, "dropped", NULL);
    define_total(world, "kept", YEARLY);

    for (int round = 0; round < 2; round++) {
        world_stop_server(world);
        if (round == 1)
            ck_assert_int_eq(remove(textf("%s/scheduler.db", world->data)), 0);
        world_start_server(world, ARGS("--role", "reporting,scheduler"));
        ck_assert_int_eq(count_at(jobs(world), ""), 1);
        assert_json(jobs(world), "/0/name", "'report:kept'");
    }
}

TEST(a_firing_is_the_key_and_gives_the_date)
{
    g_autoptr(world_t) world = world_open("reporting");
    define_total(world, "sum", NULL);
    const char *const *firing = ARGS(SC_HEADER_FIRING_ID, "f1", SC_HEADER_AS_OF, "2020-02-29");
    const char *body = json("{'definition':'sum'}");
    const char *first = world_ask(world, SC_REPORT_SUBJECT_TRIGGER, body, firing);
    assert_json(world_ask(world, SC_REPORT_SUBJECT_TRIGGER, body, firing), "/duplicate", "true");
    const char *instance = report(world, id_in(first));
    assert_json(instance, "/trigger_run", "'f1'");
    assert_json(instance, "/as_of", "'2020-02-29'");
}

/* The state of the instance that a firing makes, or the code of its refusal. */
static const char *fire(struct world *world, const char *name, const char *reason)
{
    g_autofree char *id = g_uuid_string_random();
    const char *answer =
        world_ask(world, SC_REPORT_SUBJECT_TRIGGER, json("{'definition':'%s'}", name),
                  ARGS(SC_HEADER_FIRING_ID, id, reason ? SC_HEADER_FIRING_REASON : NULL, reason));
    return text_at(answer, json_is(answer, "/success", "true") ? "/state" : "/code");
}

TEST(no_policy_turns_a_backlog_away_nor_a_timely_firing_for_its_sake)
{
    static const char *const cases[][3] = {
        {"skip", "queued", "skipped"},
        {"fail", "queued", "failed"},
        {"queue", "queued", "queued"},
        {"allow", "pending", "pending"},
    };
    g_autoptr(world_t) world = world_open("reporting"); /* so instances stay open */
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *name = cases[i][0], *in_turn = cases[i][1], *by_policy = cases[i][2];
        define_total(
            world, name,
            textf("'concurrency_policy':'%s','schedule':{'cron':'@daily','catch_up':'all'}", name));
        ck_assert_str_eq(fire(world, name, "backfill"), "pending");
        for (int more = 0; more < 3; more++)
            ck_assert_str_eq(fire(world, name, "backfill"), in_turn);
        ck_assert_str_eq(fire(world, name, "backfill"), "unavailable");
        ck_assert_str_eq(fire(world, name, "catch_up"), in_turn);
        ck_assert_str_eq(fire(world, name, NULL), in_turn);
        ck_assert_str_eq(fire(world, name, NULL), by_policy);
    }
    define_total(world, "latest", "'concurrency_policy':'skip'," YEARLY);
    ck_assert_str_eq(fire(world, "latest", NULL), "pending");
    ck_assert_str_eq(fire(world, "latest", "catch_up"), "skipped");
}

TEST(each_firing_gives_one_right_report_however_often_everything_is_killed)
{
    g_autoptr(world_t) world = reports_open(NULL);
    struct responder *firings = responder_open(world, SC_REPORT_SUBJECT_TRIGGER);
    define_total(world, "sum", "'schedule':{'cron':'* * * * * *'}");

    /* The kills come as a firing is sent, and as its report reaches these steps. */
    for (const char *const *step = ARGS("", "assemble_bundle", "submit_compute", "finalise"); *step;
         step++) {
        struct responder *watch =
            responder_open(world, **step ? step_subject(*step) : SC_REPORT_SUBJECT_TRIGGER);
        next_call(watch);
        world_kill_server(world);
        responder_leave(watch);
        world_start_server(world, NULL);
    }
    WAIT_UNTIL(json_is(jobs(world), "/0/unanswered", "0"));
    define_total(world, "sum", NULL);
    assert_json(jobs(world), "", "[]");

    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    while (calls_waiting(firings) > 0)
        g_hash_table_add(
            keys, (void *)sc_message_header(next_call(firings)->message, SC_HEADER_FIRING_ID));
    int count = (int)g_hash_table_size(keys);
    ck_assert_int_ge(count, 1);
    WAIT_UNTIL(stored(world, "SELECT count(ended_at) FROM instances") >= count);

    const char *list = world_ok(world, SC_REPORT_SUBJECT_INSTANCES_LIST, "");
    ck_assert_int_eq(count_at(list, "/instances"), count);
    for (int i = 0; i < count; i++) {
        const char *instance = json_at(list, textf("/instances/%d", i));
        ck_assert(g_hash_table_remove(keys, text_at(instance, "/trigger_run")));
        assert_json(instance, "/state", "'completed'");
        assert_json(rows_of(world, id_in(instance), "total"), "", TOTAL_ROWS);
    }
    ck_assert_int_eq(stored(world, "SELECT count(*) FROM bundles"), count);
}
