#include "tests/engine/scenario.h"

static struct world *world_with(const char *const *options)
{
    struct world *world = world_open_broker(NULL);
    world_start_server(world, args_join(ARGS("--role", "engine"), options));
    return world;
}

static const char *run_of(const struct call *call)
{
    return sc_message_header(call->message, SC_HEADER_INSTANCE_ID);
}

TEST(the_window_bounds_what_is_unanswered_and_the_rest_wait_in_turn)
{
    g_autoptr(world_t) world = world_with(ARGS("--window", "2"));
    struct responder *worker = responder_open(world, "do.a");
    define(world, STEP("a"), "");
    for (int i = 0; i < 5; i++)
        start(world, textf("r%d", i), "1");
    settle(world);
    ck_assert_int_eq(calls_waiting(worker), 2);
    assert_json(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/subjects",
                "[{'subject':'do.a','unanswered':2,'waiting':3,'no_worker':0}]");

    call_complete(next_call(worker), "");
    call_answer(next_call(worker), "accepted", NULL);
    ck_assert_str_eq(run_of(next_call(worker)), "r2");
    ck_assert_str_eq(run_of(next_call(worker)), "r3");
    settle(world);
    ck_assert_int_eq(calls_waiting(worker), 0);
}

TEST(a_deadline_does_not_run_while_its_command_waits_for_the_window)
{
    g_autoptr(world_t) world = world_with(ARGS("--window", "1"));
    struct responder *worker = responder_open(world, "*.a");
    define(world, STEP("a"), "");
    start(world, "holder", "1");
    const struct call *holder = next_call(worker);
    define(world, UNDONE_WITH("a", ",'deadline':'1ms'"), "");
    start(world, "waiter", "1");
    start(world, "cancelled", "1");
    await_run(world, "cancelled", "/steps/0/waiting_for", "'window'");

    /* Never sent, so there is nothing to undo. */
    assert_json(world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("cancelled")), "/status",
                "'cancelled'");
    call_complete(holder, "");
    ck_assert_str_eq(run_of(expect_call(worker, "do.a")), "waiter");
}

TEST(the_window_counts_bytes_too)
{
    g_autoptr(world_t) world = world_with(ARGS("--window-mib", "1"));
    struct responder *worker = responder_open(world, "do.a");
    define(world, STEP("a"), "");
    for (int i = 0; i < 6; i++)
        start(world, textf("r%d", i), big_string(250000));
    settle(world);
    ck_assert_int_eq(calls_waiting(worker), 4);
    call_complete(next_call(worker), "");
    settle(world);
    ck_assert_int_eq(calls_waiting(worker), 4);
}

#define SMALL ",'input':0"

TEST(a_command_past_max_payload_fails_and_other_messages_leave_payloads_out)
{
    g_autoptr(world_t) world = world_with(NULL);
    struct responder *worker = responder_open(world, "*.*");
    define(world, STEP("a") "," STEP("b") "," UNDONE("c") "," STEP_WITH("d", SMALL) "," STEP("e"),
           "");
    const char *big = big_string(256 * 1024);
    start(world, "r", big);
    for (int i = 0; i < 4; i++)
        call_complete(next_call(worker), big);

    const struct call *undo = expect_call(worker, "undo.c");
    ck_assert(strcmp(json_at(undo->body, "/result"), big) == 0);
    assert_json(undo->body, "/input_omitted", "true");
    call_complete(undo, "");
    const char *run = expect_end(world, "r", "compensated", "payload_too_large");
    assert_json(run, "/failed_step", "'e'");
    ck_assert(strcmp(json_at(run, "/steps/0/result"), big) == 0);
    assert_json(run, "/steps/3/result_omitted", "true");
}

TEST(a_broker_with_a_small_max_payload_still_gets_every_notice_and_answer)
{
    const char *settings =
        write_file(textf("%s/broker.conf", scratch_folder()), "max_payload: 8192");
    g_autoptr(world_t) world = world_open_broker(ARGS("-c", settings));
    restart_engine(world);
    struct responder *worker = responder_open(world, "do.a");
    struct responder *notices = responder_open(world, SC_FINISHED_PREFIX "t");
    define(world, STEP_WITH("a", ",'for_each':'$/request'"), "");
    start(world, "r", "[1,2]");
    call_complete(next_call(worker), big_string(8000));
    call_complete(next_call(worker), big_string(8000));
    assert_json(next_call(notices)->body, "/result_omitted", "true");
    assert_json(world_run(world, "r"), "/result_omitted", "true");
}

TEST(a_chain_of_a_thousand_steps_runs_and_can_be_read)
{
    g_autoptr(world_t) world = world_with(NULL);
    struct responder *worker = responder_open(world, "do.a");
    g_autoptr(GString) steps = g_string_new("{'name':'s0','subject':'do.a','input':0}");
    for (int i = 1; i < 1000; i++)
        g_string_append_printf(steps, ",{'name':'s%d','subject':'do.a','input':'$/results/s%d'}", i,
                               i - 1);
    define(world, steps->str, "");
    start(world, "r", "1");
    for (int i = 0; i < 1000; i++) {
        const struct call *call = next_call(worker);
        ck_assert_str_eq(call->body, textf("%d", i));
        call_complete(call, textf("%d", i + 1));
    }
    assert_json(expect_end(world, "r", "completed", NULL), "/steps/999/result", "1000");
}

TEST(commands_that_waited_for_the_window_are_not_undone_after_a_kill)
{
    g_autoptr(world_t) world = world_with(ARGS("--window", "1"));
    struct responder *worker = responder_open(world, "*.a");
    define(world, UNDONE_WITH("a", ",'for_each':'$/request'"), "");
    settle(world);
    start(world, "r", "[1,2,3]");
    next_call(worker);
    world_kill_server(world);
    world_start_server(world, ARGS("--role", "engine", "--window", "1"));
    next_call(worker);
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"));
    call_complete(expect_call(worker, "undo.a"), "");
    ck_assert_int_eq(count_at(expect_end(world, "r", "cancelled", "cancelled"), "/compensations"),
                     1);
}

TEST(the_longest_run_can_be_read_and_shows_its_failed_step)
{
    g_autoptr(world_t) world = world_with(NULL);
    g_autoptr(GString) steps = g_string_new("");
    g_autofree char *subject = g_strnfill(250, 's');
    for (int i = 0; i < 1999; i++)
        g_string_append_printf(
            steps, "{'name':'%064d','subject':'%s','when':{'pointer':'$/request','equals':0}},", i,
            subject);
    define(world, g_string_append(steps, "{'name':'last','fail':'no'}")->str, "");
    start(world, "r", "1");
    const char *run = expect_end(world, "r", "failed", "step_failed");
    int listed = count_at(run, "/steps");
    assert_json(run, "/steps_omitted", textf("%d", 2000 - listed));
    assert_json(run, textf("/steps/%d/name", listed - 1), "'last'");
}
