#include "tests/engine/scenario.h"

static const char *stream_state(struct world *world, const char *pointer)
{
    return json_at(world_ask(world, "$JS.API.STREAM.INFO.STEPCHAIN_CATCH", "", NULL), pointer);
}

/* The broker stores a message a moment after it has taken it. */
static void publish_while_down(struct world *world, const char *subject, const char *body)
{
    const char *before = stream_state(world, "/state/last_seq");
    world_publish(world, subject, body);
    WAIT_UNTIL(strcmp(stream_state(world, "/state/last_seq"), before) != 0);
}

static int refused_count(struct world *world)
{
    return count_at(world_ok(world, SC_SUBJECT_REFUSED_LIST, "{}"), "/refused");
}

TEST(a_start_published_while_the_engine_is_down_runs_once)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.a");
    define(world, STEP("a"), "");
    world_kill_server(world);
    publish_while_down(world, SC_SUBJECT_START, start_body("r", "1"));
    publish_while_down(world, SC_SUBJECT_START, start_body("r", "1"));
    restart_engine(world);
    call_complete(next_call(worker), "");
    expect_end(world, "r", "completed", NULL);
    ck_assert_int_eq(calls_waiting(worker), 0);
    ck_assert_int_eq(refused_count(world), 0);
}

TEST(an_answer_published_while_it_is_down_comes_before_any_resend)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.*");
    define(world, STEP("a") "," STEP("b"), "");
    start(world, "r", "1");
    const struct call *a = next_call(worker);
    world_kill_server(world);
    publish_while_down(world, SC_SUBJECT_STEP_COMPLETED, event_for(a, "completed", ",'result':7"));
    restart_engine(world);
    assert_json(expect_call(worker, "do.b")->body, "/results/a", "7");
}

TEST(a_backlog_of_several_batches_is_read_whole_and_then_trimmed)
{
    enum { STARTS = 4500 };
    g_autoptr(world_t) world = world_open("engine");
    responder_open(world, "do.a");
    define(world, STEP_WITH("a", ",'input':0"), "");
    world_kill_server(world);
    for (int i = 0; i < STARTS; i++)
        natsConnection_PublishString(
            world->nats, SC_SUBJECT_START,
            start_body(textf("r%d", i), i < 50 ? big_string(200000) : "1"));
    WAIT_UNTIL(strcmp(stream_state(world, "/state/messages"), textf("%d", STARTS)) == 0);
    restart_engine(world);
    settle(world);
    assert_json(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/open_runs", textf("%d", STARTS));
    WAIT_UNTIL(strcmp(stream_state(world, "/state/messages"), "1") == 0);
}

TEST(a_backlog_is_read_from_a_broker_that_limits_a_pull)
{
    enum { STARTS = 5 };
    const char *folder = scratch_folder();
    const char *limits =
        write_file(textf("%s/nats.conf", folder), "jetstream { limits { max_request_batch: 2 } }");
    g_autoptr(world_t) world = world_open_broker(ARGS("-c", limits, "-sd", folder));
    restart_engine(world);
    define(world, STEP("a"), "");
    world_kill_server(world);
    for (int i = 0; i < STARTS; i++)
        publish_while_down(world, SC_SUBJECT_START, start_body(textf("r%d", i), "1"));
    restart_engine(world);
    settle(world);
    assert_json(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/open_runs", textf("%d", STARTS));
}

TEST_ROUNDS(a_refused_start_is_kept_once_and_never_takes_effect_later, 2)
{
    g_autoptr(world_t) world = world_open("engine");
    if (_i == 0) {
        world_publish(world, SC_SUBJECT_START, start_body("r", "1"));
    } else {
        world_kill_server(world);
        publish_while_down(world, SC_SUBJECT_START, start_body("r", "1"));
        restart_engine(world);
    }
    define(world, STEP("a"), "");
    restart_engine(world);
    settle(world);

    world_refused(world, SC_SUBJECT_INSTANCES_GET, about_run("r"), "not_found");
    const char *list = world_ok(world, SC_SUBJECT_REFUSED_LIST, "{}");
    ck_assert_int_eq(count_at(list, "/refused"), 1);
    assert_json(list, "/refused/0/code", "'not_found'");
    assert_json(list, "/refused/0/instance_id", "'r'");
    ck_assert_str_eq(text_at(list, "/refused/0/body"), start_body("r", "1"));
    assert_json(start(world, "r", "1"), "/duplicate", "false");
}

TEST(a_refused_start_that_is_published_again_while_it_is_down_is_judged_anew)
{
    g_autoptr(world_t) world = world_open("engine");
    world_refused(world, SC_SUBJECT_START, start_body("r", "1"), "not_found");
    define(world, STEP("a"), "");
    world_kill_server(world);
    publish_while_down(world, SC_SUBJECT_START, start_body("r", "1"));
    restart_engine(world);
    settle(world);
    assert_json(world_run(world, "r"), "/status", "'in_progress'");
    ck_assert_int_eq(refused_count(world), 1);
}

TEST(the_copy_of_a_late_answer_does_not_complete_a_retried_step)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.a");
    define(world, STEP("a"), STOP);
    start(world, "r", "1");
    const struct call *a = next_call(worker);
    call_answer(a, "failed", NULL);
    world_ok(world, SC_SUBJECT_STEP_COMPLETED, event_for(a, "completed", ""));
    world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("r"));
    restart_engine(world);
    settle(world);
    assert_json(world_run(world, "r"), "/status", "'in_progress'");
}

TEST(a_broker_that_lost_its_store_gets_a_new_stream_whose_numbers_start_over)
{
    g_autoptr(world_t) world = world_open("engine");
    define(world, STEP("a"), "");
    for (int i = 0; i < 3; i++)
        start(world, textf("early%d", i), "1");
    WAIT_UNTIL(strcmp(stream_state(world, "/state/first_seq"), "3") == 0);
    world_kill_broker(world);
    world->broker_options = args_join(ARGS("-js", "-sd", scratch_folder()), NULL);
    world_start_broker(world);
    WAIT_UNTIL(stream_state(world, "/state"));

    world_kill_server(world);
    publish_while_down(world, SC_SUBJECT_START, start_body("r", "1"));
    restart_engine(world);
    settle(world);
    assert_json(world_run(world, "r"), "/status", "'in_progress'");
}

TEST(without_jetstream_it_serves_and_says_what_that_costs)
{
    g_autoptr(world_t) world = world_open_broker((const char *const[]){NULL});
    restart_engine(world);
    struct responder *worker = responder_open(world, "do.a");
    define(world, STEP("a"), "");
    world_publish(world, SC_SUBJECT_START, start_body("r", "1"));
    call_complete(next_call(worker), "");
    expect_end(world, "r", "completed", NULL);
    assert_json(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/catch", "'off'");
    assert_contains(world_server_log(world), "no JetStream");
}

TEST(refused_bytes_that_are_no_text_are_listed_as_text)
{
    g_autoptr(world_t) world = world_open("engine");
    world_publish(world, SC_SUBJECT_STEP_COMPLETED, "\xff\x1b[2J");
    settle(world);
    assert_json(world_ok(world, SC_SUBJECT_REFUSED_LIST, "{}"), "/refused/0/body",
                "'\\ufffd\\u001b[2J'");
    assert_contains(world_server_log(world), "refused a message on " SC_SUBJECT_STEP_COMPLETED);
}
