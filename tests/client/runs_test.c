/* Starting, awaiting and serving runs, on the real engine. */
#include "proto/bounds.h"
#include "proto/subjects.h"
#include "tests/client/puppet.h"

#define ONE_STEP "{'name':'a','subject':'" PUPPET_SUBJECT "','input':'$/request'}"
#define BEATING_STEP "{'name':'a','subject':'" PUPPET_SUBJECT "','heartbeat':'400ms'}"

static struct world *world_defining(const char *steps)
{
    struct world *world = world_open("engine");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, json("{'type':'t','steps':[%s]}", steps));
    return world;
}

static void start(struct sc_client *client, const char *instance_id, const char *request)
{
    struct sc_start run = {.type = "t", .instance_id = instance_id, .request = request};
    assert_ok(sc_start(client, &run, PATIENCE_MS, NULL));
}

static struct sc_step *first_step(struct sc_client *client)
{
    puppet_serve(client, NULL);
    start(client, "r", "1");
    return next_step();
}

static struct sc_run *await(struct sc_client *client, const char *instance_id)
{
    struct sc_run *run;
    assert_ok(sc_await(client, instance_id, PATIENCE_MS, &run));
    return run;
}

static void *await_r(void *client)
{
    return await(client, "r");
}

static void echo(struct sc_step *step, void *context G_GNUC_UNUSED)
{
    sc_step_complete(step, sc_step_input(step));
}

TEST(a_run_is_started_served_and_awaited)
{
    g_autoptr(world_t) world = world_defining(ONE_STEP);
    g_autoptr(client_t) client = client_open(world);
    assert_ok(sc_serve(client, PUPPET_SUBJECT, echo, NULL, NULL, NULL));
    struct sc_start order = {.type = "t",
                             .instance_id = "order \"1\"",
                             .request = "[9007199254740993,0.10]",
                             .labels = "{\"desk\":\"fx\"}",
                             .correlation_id = "c"};
    bool duplicate = true;
    assert_ok(sc_start(client, &order, PATIENCE_MS, &duplicate));
    ck_assert(!duplicate);
    g_autoptr(run_t) run = await(client, order.instance_id);
    ck_assert(sc_run_completed(run));
    ck_assert_str_eq(sc_run_status(run), "completed");
    ck_assert_str_eq(sc_run_result(run), order.request);
    ck_assert(!sc_run_failure_reason(run) && !sc_run_error(run));

    assert_ok(sc_start(client, &order, PATIENCE_MS, &duplicate));
    ck_assert(duplicate);
    order.request = "2";
    ck_assert_int_eq(sc_start(client, &order, PATIENCE_MS, NULL), SC_CONFLICT);
    order = (struct sc_start){.type = "unknown", .instance_id = "other"};
    ck_assert_int_eq(sc_start(client, &order, PATIENCE_MS, NULL), SC_NOT_FOUND);
    struct sc_run *none;
    ck_assert_int_eq(sc_await(client, "other", PATIENCE_MS, &none), SC_NOT_FOUND);
}

TEST(every_waiter_learns_why_a_run_failed)
{
    g_autoptr(world_t) world = world_defining(ONE_STEP);
    g_autoptr(client_t) client = client_open(world);
    struct sc_step *step = first_step(client);
    struct sc_run *early;
    ck_assert_int_eq(sc_await(client, "r", 0, &early), SC_TIMED_OUT);
    ck_assert_ptr_null(early);

    GThread *waiters[8];
    for (size_t i = 0; i < G_N_ELEMENTS(waiters); i++)
        waiters[i] = g_thread_new("waiter", await_r, client);
    sc_step_fail(step, "out of stock");
    release(step);
    for (size_t i = 0; i < G_N_ELEMENTS(waiters); i++) {
        g_autoptr(run_t) run = g_thread_join(waiters[i]);
        ck_assert(!sc_run_completed(run) && !sc_run_result(run));
        ck_assert_str_eq(sc_run_failure_reason(run), "step_failed");
        assert_contains(sc_run_error(run), "out of stock");
    }
}

TEST_ROUNDS(an_unusable_result_ends_the_step_with_its_reason, 3)
{
    const char *const cases[][2] = {
        {"{oops", "invalid_answer"},
        {keep(g_strnfill(SC_PAYLOAD_BYTES_MAX + 1, '1')), "payload_too_large"},
        {keep(g_strnfill(8 * SC_PAYLOAD_BYTES_MAX, '1')), "payload_too_large"},
    };
    g_autoptr(world_t) world = world_defining(ONE_STEP);
    g_autoptr(client_t) client = client_open(world);
    complete(first_step(client), cases[_i][0]);
    g_autoptr(run_t) run = await(client, "r");
    ck_assert_str_eq(sc_run_failure_reason(run), cases[_i][1]);
}

TEST(a_cancel_reaches_the_handler)
{
    g_autoptr(world_t) world = world_defining(ONE_STEP);
    g_autoptr(client_t) client = client_open(world);
    struct sc_step *step = first_step(client);
    assert_ok(sc_request(client, SC_SUBJECT_INSTANCES_CANCEL, json("{'instance_id':'r'}"),
                         PATIENCE_MS, NULL));
    WAIT_UNTIL(!sc_step_wanted(step));
    release(step);
    g_autoptr(run_t) run = await(client, "r");
    ck_assert_str_eq(sc_run_status(run), "cancelled");
}

TEST(the_check_finds_a_step_that_another_has_completed)
{
    g_autoptr(world_t) world = world_defining(ONE_STEP);
    g_autoptr(client_t) client = client_open(world);
    struct sc_step *step = first_step(client);
    bool done = true;
    WAIT_UNTIL(sc_step_check(step, &done) == SC_OK);
    ck_assert(!done && sc_step_wanted(step));
    world_ok(world, SC_SUBJECT_STEP_COMPLETED,
             json("{'step_id':'%s','outcome':'completed','result':7}", sc_step_id(step)));
    WAIT_UNTIL(sc_step_check(step, &done) == SC_OK);
    ck_assert(done);
    release(step);
    g_autoptr(run_t) run = await(client, "r");
    ck_assert_str_eq(sc_run_result(run), "7");
}

TEST(a_lengthy_answer_outlasts_both_the_engine_and_its_worker)
{
    g_autoptr(world_t) world = world_defining(BEATING_STEP);
    struct responder *heartbeats = responder_open(world, SC_SUBJECT_HEARTBEAT);
    struct sc_client *serving = client_open(world);
    struct sc_step *step = first_step(serving);
    world_kill_server(world);
    for (int earlier = calls_waiting(heartbeats); earlier >= 0; earlier--)
        next_call(heartbeats);
    complete(step, "7");
    sc_close(serving);

    g_autoptr(client_t) client = client_open(world);
    GThread *waiter = g_thread_new("waiter", await_r, client);
    world_start_server(world, ARGS("--role", "engine"));
    g_autoptr(run_t) run = g_thread_join(waiter);
    ck_assert_str_eq(sc_run_result(run), "7");
}

TEST(an_answer_and_a_wait_outlast_the_broker)
{
    g_autoptr(world_t) world = world_defining(ONE_STEP);
    g_autoptr(client_t) client = client_open(world);
    struct sc_step *step = first_step(client);
    GThread *waiter = g_thread_new("waiter", await_r, client);
    world_kill_broker(world);
    complete(step, "7");
    world_start_broker(world);
    g_autoptr(run_t) run = g_thread_join(waiter);
    ck_assert_str_eq(sc_run_result(run), "7");
    ck_assert_int_eq(handlers_begun(), 1);
}

/* ---- With the test in the engine's place ---- */

static void *start_r(void *client)
{
    start(client, "r", NULL);
    return NULL;
}

TEST(a_start_is_repeated_until_it_is_answered)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    g_autoptr(client_t) client = client_open(world);
    struct sc_start unheard = {.type = "t", .instance_id = "r"};
    ck_assert_int_eq(sc_start(client, &unheard, 50, NULL), SC_TIMED_OUT);
    ck_assert_int_eq(sc_request(client, SC_SUBJECT_STATUS, NULL, -1, NULL), SC_UNAVAILABLE);
    assert_contains(sc_last_error(), "is engine-server running?");

    struct responder *engine = responder_open(world, SC_SUBJECT_START);
    GThread *starter = g_thread_new("starter", start_r, client);
    const struct call *ignored = next_call(engine), *again = next_call(engine);
    ck_assert_str_eq(again->body, ignored->body);
    call_complete(again, json("{'success':false,'code':'unavailable','message':'not now'}"));
    call_complete(next_call(engine), json("{'success':true}"));
    g_thread_join(starter);
}

TEST_ROUNDS(a_wait_ends_on_the_notice_or_without_it, 2)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    g_autoptr(client_t) client = client_open(world);
    struct responder *engine = responder_open(world, SC_SUBJECT_INSTANCES_GET);
    GThread *waiter = g_thread_new("waiter", await_r, client);
    const char *ended = "{'instance_id':'r','status':'completed','result':7}";
    const struct call *get = next_call(engine);
    if (_i == 0) {
        world_publish(world, SC_FINISHED_PREFIX "t", "no notice");
        world_publish(world, SC_FINISHED_PREFIX "t", json("%s", ended));
    }
    call_complete(get, json("{'success':true,'instance':{'status':'in_progress'}}"));
    if (_i == 1)
        call_complete(next_call(engine), json("{'success':true,'instance':%s}", ended));
    g_autoptr(run_t) run = g_thread_join(waiter);
    ck_assert_str_eq(sc_run_result(run), "7");
}

TEST(a_result_that_is_left_out_is_fetched_from_the_last_step)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    g_autoptr(client_t) client = client_open(world);
    struct responder *gets = responder_open(world, SC_SUBJECT_INSTANCES_GET);
    struct responder *checks = responder_open(world, SC_SUBJECT_GET_RESULT);
    GThread *waiter = g_thread_new("waiter", await_r, client);
    call_complete(next_call(gets),
                  json("{'success':true,'instance':{'status':'completed','result_omitted':true,"
                       "'steps':[{'step_id':'a'},{'step_id':'b'},{'status':'skipped'}]}}"));
    const struct call *check = next_call(checks);
    assert_json(check->body, "", "{'step_id':'b'}");
    call_complete(check, json("{'success':true,'found':true,'result':7}"));
    g_autoptr(run_t) run = g_thread_join(waiter);
    ck_assert_str_eq(sc_run_result(run), "7");
}

TEST(bad_input_is_refused_by_name_and_never_sent)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    g_autoptr(client_t) client = client_open(world);
    const struct {
        struct sc_start start;
        const char *cause;
    } cases[] = {
        {{.instance_id = "r"}, "type: "},
        {{.type = "t", .instance_id = "a\nb"}, "instance_id: "},
        {{.type = "t", .instance_id = "r", .request = "1,\"type\":\"u\""}, "request: "},
        {{.type = "t", .instance_id = "r", .labels = "{"}, "labels: "},
        {{.type = "t", .instance_id = "r", .owner = "a\r\nb: c"}, "owner: "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ck_assert_int_eq(sc_start(client, &cases[i].start, PATIENCE_MS, NULL), SC_INVALID);
        assert_contains(sc_last_error(), cases[i].cause);
    }
    ck_assert_int_eq(sc_request(client, "a b", "{}", PATIENCE_MS, NULL), SC_INVALID);
    const char *large = keep(g_strnfill(8 * SC_PAYLOAD_BYTES_MAX, '1'));
    ck_assert_int_eq(sc_request(client, "a", large, PATIENCE_MS, NULL), SC_TOO_LARGE);

    struct sc_client *none;
    ck_assert_int_eq(sc_connect(NULL, &none), SC_INVALID);
    assert_contains(sc_last_error(), "NATS_URL");
}

TEST(a_start_has_its_priority_and_a_signal_ends_its_wait)
{
    g_autoptr(world_t) world = world_defining("{'name':'a','wait':'go'}");
    g_autoptr(client_t) client = client_open(world);
    struct sc_start urgent = {.type = "t", .instance_id = "r", .priority = 1001};
    ck_assert_int_eq(sc_start(client, &urgent, PATIENCE_MS, NULL), SC_INVALID);
    urgent.priority = -7;
    assert_ok(sc_start(client, &urgent, PATIENCE_MS, NULL));
    assert_json(world_run(world, "r"), "/priority", "-7");

    ck_assert_int_eq(sc_signal(client, "r", "go", "1,\"name\":\"x\"", PATIENCE_MS), SC_INVALID);
    ck_assert_int_eq(sc_signal(client, "other", "go", NULL, PATIENCE_MS), SC_NOT_FOUND);
    assert_ok(sc_signal(client, "r", "go", "0.10", PATIENCE_MS));
    g_autoptr(run_t) run = await(client, "r");
    ck_assert_str_eq(sc_run_result(run), "0.10");
}
