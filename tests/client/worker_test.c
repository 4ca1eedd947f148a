/* The worker on the wire, with the test in the engine's place. */
#include "proto/bounds.h"
#include "proto/subjects.h"
#include "tests/client/puppet.h"

#define QUICK_BEATS "40"
#define ONE_SLOT (&(struct sc_serve_options){.slots = 1})

static struct world *world;
static struct sc_client *client;
static struct sc_worker *worker;
static struct responder *replies;

static void begin_on(struct world *opened, const struct sc_serve_options *options)
{
    world = opened;
    replies = responder_open(world, "reply.*");
    client = client_open(world);
    worker = puppet_serve(client, options);
}

static void begin(const struct sc_serve_options *options)
{
    begin_on(world_open_broker(ARGS(NULL)), options);
}

static void end(void)
{
    sc_close(client);
    world_close(world);
}

static void deliver(const char *step_id, int attempt, const char *reply, const char *heartbeat_ms)
{
    natsMsg *command =
        sc_message_new(PUPPET_SUBJECT, reply, SC_LITERAL("[0.10]"),
                       ARGS(SC_HEADER_INSTANCE_ID, "run 1", SC_HEADER_ATTEMPT, textf("%d", attempt),
                            SC_HEADER_STEP_ID, step_id, SC_HEADER_HEARTBEAT_MS, heartbeat_ms));
    ck_assert_int_eq(natsConnection_PublishMsg(world->nats, command), NATS_OK);
    natsMsg_Destroy(command);
}

static const char *header(const struct call *call, const char *name)
{
    return sc_message_header(call->message, name);
}

static const struct call *expect_reply(const char *subject, const char *outcome)
{
    const struct call *reply = expect_call(replies, subject);
    ck_assert_pstr_eq(header(reply, SC_HEADER_OUTCOME), outcome);
    return reply;
}

/* Commands are admitted in order, and one with no step id is refused at once. */
static void await_admission(void)
{
    deliver(NULL, 1, "reply.marker", NULL);
    assert_contains(header(expect_reply("reply.marker", "failed"), SC_HEADER_MESSAGE),
                    SC_HEADER_STEP_ID);
}

static struct sc_step *run(const char *step_id)
{
    deliver(step_id, 1, "reply.1", NULL);
    return next_step();
}

static const struct call *heartbeat_of(struct responder *heartbeats, const char *step_id)
{
    const struct call *beat;
    WAIT_UNTIL(g_str_equal(text_at((beat = next_call(heartbeats))->body, "/step_id"), step_id));
    return beat;
}

TEST(a_handler_sees_its_command_and_its_result_goes_back_unchanged)
{
    begin(NULL);
    deliver("s", 3, "reply.1", NULL);
    struct sc_step *step = next_step();
    ck_assert_str_eq(sc_step_input(step), "[0.10]");
    ck_assert_str_eq(sc_step_id(step), "s");
    ck_assert_str_eq(sc_step_instance_id(step), "run 1");
    ck_assert_int_eq(sc_step_attempt(step), 3);
    ck_assert(sc_step_wanted(step));
    sc_step_fail_for_good(step, "overruled");
    complete(step, "9007199254740993");
    const struct call *reply = expect_reply("reply.1", NULL);
    ck_assert_str_eq(reply->body, "9007199254740993");
    ck_assert_ptr_null(header(reply, SC_HEADER_RETRY));
    end();
}

TEST(each_answer_has_its_outcome)
{
    begin(NULL);
    struct sc_step *step = run("warns");
    sc_step_warn(step, "1", "stale");
    release(step);
    ck_assert_str_eq(header(expect_reply("reply.1", "completed_with_warnings"), SC_HEADER_MESSAGE),
                     "stale");

    sc_step_fail(step = run("fails"), "broke");
    release(step);
    ck_assert_ptr_null(header(expect_reply("reply.1", "failed"), SC_HEADER_RETRY));

    sc_step_fail_for_good(step = run("gives up"), NULL);
    release(step);
    ck_assert_str_eq(header(expect_reply("reply.1", "failed"), SC_HEADER_RETRY), "never");

    sc_step_busy(step = run("is busy"));
    release(step);
    expect_reply("reply.1", "busy");

    release(run("says nothing"));
    assert_contains(header(expect_reply("reply.1", "failed"), SC_HEADER_MESSAGE), "without an");
    end();
}

TEST(a_message_stays_one_bounded_line_of_text)
{
    begin(NULL);
    g_autoptr(GString) euros = g_string_new(NULL);
    while (euros->len < 2 * SC_MESSAGE_BYTES_MAX)
        g_string_append(euros, "€");
    const char *const cases[][2] = {
        {" a\r\nX-Workflow-Outcome: completed\x1b\n", "a X-Workflow-Outcome: completed"},
        {"caf\xe9", "caf?"},
        {" \n", NULL},
        {euros->str, textf("%.*s", SC_MESSAGE_BYTES_MAX / 3 * 3, euros->str)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct sc_step *step = run("s");
        sc_step_fail(step, cases[i][0]);
        release(step);
        ck_assert_pstr_eq(header(expect_reply("reply.1", "failed"), SC_HEADER_MESSAGE),
                          cases[i][1]);
    }
    end();
}

TEST(a_redelivery_starts_no_second_handler_and_gets_the_answer)
{
    begin(ONE_SLOT);
    struct sc_step *running = run("running");
    deliver("held", 1, "reply.1", NULL);
    deliver("running", 1, "reply.2", NULL);
    deliver("held", 2, "reply.3", NULL);
    deliver("held", 1, "reply.stale", NULL);
    await_admission();
    complete(running, "1");
    expect_reply("reply.2", NULL);
    struct sc_step *held = next_step();
    ck_assert_int_eq(sc_step_attempt(held), 2);
    complete(held, "2");
    expect_reply("reply.3", NULL);
    ck_assert_int_eq(handlers_begun(), 2);
    end();
}

TEST(a_redelivery_that_crossed_a_success_is_answered_from_memory)
{
    begin(NULL);
    complete(run("s"), "[1]");
    expect_reply("reply.1", NULL);
    deliver("s", 1, "reply.2", NULL);
    ck_assert_str_eq(expect_reply("reply.2", NULL)->body, "[1]");
    ck_assert_int_eq(handlers_begun(), 1);
    end();
}

TEST(the_memory_of_answers_is_bounded)
{
    begin(NULL);
    const char *large = keep(g_strnfill(SC_PAYLOAD_BYTES_MAX, '1'));
    for (int i = 0; i < 65; i++) {
        complete(run(textf("s%d", i)), large);
        expect_reply("reply.1", NULL);
    }
    complete(run("s0"), "0");
    ck_assert_str_eq(expect_reply("reply.1", NULL)->body, "0");
    end();
}

TEST(an_unusable_result_is_not_remembered)
{
    begin(NULL);
    complete(run("s"), "{oops");
    ck_assert_str_eq(expect_reply("reply.1", NULL)->body, "{oops");
    complete(run("s"), "{}");
    ck_assert_str_eq(expect_reply("reply.1", NULL)->body, "{}");
    end();
}

TEST(a_failure_does_not_spend_a_later_attempt)
{
    begin(NULL);
    struct sc_step *step = run("s");
    deliver("s", 2, "reply.2", NULL);
    await_admission();
    sc_step_fail(step, "attempt 1 broke");
    release(step);
    expect_reply("reply.2", "busy");
    end();
}

TEST(slow_handlers_fill_every_slot_and_no_more)
{
    begin(&(struct sc_serve_options){.slots = 3});
    for (int i = 0; i < 4; i++)
        deliver(textf("s%d", i), 1, "reply.1", NULL);
    struct sc_step *steps[] = {next_step(), next_step(), next_step()};
    await_admission();
    ck_assert_int_eq(handlers_begun(), 3);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        complete(steps[i], NULL);
    complete(next_step(), NULL);
    end();
}

TEST(a_full_worker_can_answer_busy)
{
    begin(&(struct sc_serve_options){.slots = 1, .busy_when_full = true});
    struct sc_step *step = run("first");
    deliver("first", 1, "reply.2", NULL);
    deliver("second", 1, "reply.3", NULL);
    expect_reply("reply.3", "busy");
    complete(step, NULL);
    expect_reply("reply.2", NULL);
    complete(run("second"), NULL);
    end();
}

static void echo_id(struct sc_step *step, void *count)
{
    g_atomic_int_inc((int *)count);
    sc_step_complete(step, sc_step_id(step));
}

TEST(workers_share_a_burst_and_answer_each_command_once)
{
    enum { COMMANDS = 2000 };
    int counts[2] = {0};
    begin(NULL);
    sc_worker_stop(worker);
    for (int i = 0; i < 2; i++)
        assert_ok(sc_serve(client, PUPPET_SUBJECT, echo_id, &counts[i], NULL, NULL));
    for (int i = 0; i < COMMANDS; i++)
        deliver(textf("%d", i), 1, textf("reply.%d", i), NULL);
    for (int i = 0; i < COMMANDS; i++) {
        const struct call *reply = next_call(replies);
        ck_assert_str_eq(reply->subject, textf("reply.%s", reply->body));
    }
    end();
    ck_assert(counts[0] > 0 && counts[1] > 0);
    ck_assert_int_eq(counts[0] + counts[1], COMMANDS);
}

TEST(a_heartbeat_tells_a_handler_that_it_is_not_wanted)
{
    const char *opaque = "a.b *>\"é";
    begin(NULL);
    struct responder *heartbeats = responder_open(world, SC_SUBJECT_HEARTBEAT);
    deliver(opaque, 1, "reply.1", QUICK_BEATS);
    struct sc_step *step = next_step();
    call_complete(heartbeat_of(heartbeats, opaque), json("{'success':true,'wanted':true}"));
    const struct call *beat = heartbeat_of(heartbeats, opaque);
    ck_assert(sc_step_wanted(step));
    call_complete(beat, json("{'success':true,'wanted':false}"));
    WAIT_UNTIL(!sc_step_wanted(step));
    sc_step_fail(step, "gave up");
    release(step);
    expect_reply("reply.1", "busy");
    end();
}

TEST(a_held_command_beats_and_is_dropped_once_unwanted)
{
    begin(ONE_SLOT);
    struct responder *heartbeats = responder_open(world, SC_SUBJECT_HEARTBEAT);
    struct sc_step *step = run("running");
    deliver("held", 1, "reply.2", QUICK_BEATS);
    call_complete(heartbeat_of(heartbeats, "held"), json("{'success':true,'wanted':false}"));
    expect_reply("reply.2", "busy");
    complete(step, NULL);
    end();
    ck_assert_int_eq(handlers_begun(), 1);
}

/* False if the machine stalled, so that the step was not quick. */
static bool serve_quickly(struct responder *events, int *events_sent)
{
    static int steps;
    int before = calls_waiting(events);
    int64_t lengthy_from_ns = sc_monotonic_ns() + SC_SECOND / 2;
    complete(run(textf("%d", steps++)), "1");
    expect_reply("reply.1", NULL);
    await_admission();
    *events_sent = calls_waiting(events) - before;
    return sc_monotonic_ns() < lengthy_from_ns;
}

TEST(a_quick_step_costs_one_message)
{
    begin(NULL);
    struct responder *events = responder_open(world, SC_WORKFLOW_PREFIX ">");
    int events_sent;
    WAIT_UNTIL(serve_quickly(events, &events_sent));
    ck_assert_int_eq(events_sent, 0);
    end();
}

TEST(a_lengthy_step_beats_whatever_silence_is_allowed_and_announces_its_answer)
{
    begin(NULL);
    struct responder *events = responder_open(world, SC_WORKFLOW_PREFIX "events.*");
    deliver("lengthy", 2, "reply.1", "3600000");
    struct sc_step *step = next_step();
    const struct call *event = expect_call(events, SC_SUBJECT_HEARTBEAT);
    sc_step_fail_for_good(step, "no \"stock\"");
    release(step);
    WAIT_UNTIL(g_str_equal((event = next_call(events))->subject, SC_SUBJECT_STEP_COMPLETED));
    assert_json(event->body, "",
                "{'step_id':'lengthy','outcome':'failed','attempt':2,'retry':'never',"
                "'message':'no \\'stock\\''}");
    end();
}

static void *stop_worker(void *unused G_GNUC_UNUSED)
{
    sc_worker_stop(worker);
    return NULL;
}

TEST(a_worker_that_stops_gives_back_what_it_leaves)
{
    begin(&(struct sc_serve_options){.slots = 2});
    struct sc_step *gives_up = run("gives up"), *finishes = run("finishes");
    deliver("held", 1, "reply.held", NULL);
    await_admission();
    GThread *stopper = g_thread_new("stopper", stop_worker, NULL);
    expect_reply("reply.held", "busy");
    ck_assert(!sc_step_wanted(gives_up));
    sc_step_fail(gives_up, "interrupted");
    release(gives_up);
    expect_reply("reply.1", "busy");
    complete(finishes, "1");
    expect_reply("reply.1", NULL);
    g_thread_join(stopper);
    end();
}

TEST(a_client_closes_while_the_broker_is_away)
{
    begin(NULL);
    struct sc_step *step = run("s");
    world_kill_broker(world);
    complete(step, "1");
    end();
    ck_assert_int_eq(handlers_begun(), 1);
}

TEST(an_answer_that_a_small_broker_will_not_carry_fails_the_step)
{
    const char *config = write_file(textf("%s/conf", scratch_folder()), "max_payload: 1024\n");
    begin_on(world_open_broker(ARGS("-c", config)), NULL);
    complete(run("s"), keep(g_strnfill(2000, '1')));
    assert_contains(header(expect_reply("reply.1", "failed"), SC_HEADER_MESSAGE), "max_payload");
    end();
}

TEST(a_subject_that_takes_no_commands_is_refused)
{
    begin(NULL);
    const char *const subjects[] = {NULL, "", "a b", "a.*", "a\r\nPING", "workflow.v1.start"};
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
        ck_assert_int_eq(sc_serve(client, subjects[i], echo_id, NULL, NULL, &worker), SC_INVALID);
        assert_contains(sc_last_error(), "subject: ");
        ck_assert_ptr_null(worker);
    }
    struct sc_serve_options options = {.slots = -1};
    ck_assert_int_eq(sc_serve(client, "a", echo_id, NULL, &options, NULL), SC_INVALID);
    end();
}
