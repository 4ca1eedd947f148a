#include <signal.h>

#include "tests/engine/scenario.h"
#include "tests/support/database.h"

static struct world *world;
static struct responder *worker;

static const struct call *begin(const char *steps, const char *more)
{
    world = world_open("engine");
    worker = responder_open(world, "*.*");
    define(world, steps, more);
    start(world, "r", "{}");
    return next_call(worker);
}

TEST(a_kill_resumes_the_open_step_under_its_id_and_repeats_no_finished_one)
{
    call_complete(begin(STEP("a") "," STEP("b"), ""), "1");
    const struct call *b = next_call(worker);
    restart_engine(world);
    const struct call *again = expect_call(worker, "do.b");
    ck_assert_str_eq(again->step_id, b->step_id);
    ck_assert_str_eq(again->body, b->body);
    ck_assert_int_eq(again->attempt, 1);
    call_complete(again, "2");
    expect_end(world, "r", "completed", NULL);
    world_close(world);
}

TEST(a_reply_to_a_command_from_before_the_kill_is_heard)
{
    const struct call *a = begin(STEP("a"), "");
    restart_engine(world);
    call_complete(a, "1");
    assert_json(expect_end(world, "r", "completed", NULL), "/result", "1");
    world_close(world);
}

TEST(an_accepted_command_is_not_sent_again)
{
    const struct call *a = begin(STEP("a"), "");
    call_answer(a, "accepted", NULL);
    settle(world);
    restart_engine(world);
    settle(world);
    ck_assert_int_eq(calls_waiting(worker), 0);
    world_ok(world, SC_SUBJECT_STEP_COMPLETED, event_for(a, "completed", ""));
    expect_end(world, "r", "completed", NULL);
    world_close(world);
}

TEST(spent_attempts_and_a_backoff_outlast_a_kill)
{
    call_answer(begin(STEP_WITH("a", ",'retry':{'attempts':2,'backoff':'1h'},'deadline':'2h'"), ""),
                "failed", "first");
    settle(world);
    restart_engine(world);
    settle(world);
    ck_assert_int_eq(calls_waiting(worker), 0);
    const char *run = world_run(world, "r");
    assert_json(run, "/steps/0/waiting_for", "'backoff'");
    assert_json(run, "/steps/0/error", "'first'");
    world_close(world);
}

TEST(a_kill_while_undoing_goes_on_from_the_open_compensation)
{
    call_complete(begin(UNDONE("a") "," UNDONE("b") "," STEP("c"), TERMINAL), "");
    call_complete(next_call(worker), "");
    call_answer(next_call(worker), "failed", NULL);
    const char *const order[] = {"undo.b", "undo.a", "undo.all"};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        const struct call *before = expect_call(worker, order[i]);
        restart_engine(world);
        const struct call *after = expect_call(worker, order[i]);
        ck_assert_str_eq(after->step_id, before->step_id);
        call_complete(after, "");
    }
    expect_end(world, "r", "compensated", "step_failed");
    world_close(world);
}

TEST(a_step_that_was_open_at_the_kill_is_undone_though_its_worker_is_gone)
{
    begin(UNDONE("a"), "");
    responder_leave(worker);
    restart_engine(world);
    struct responder *undoer = responder_open(world, "undo.a");
    await_run(world, "r", "/steps/0/waiting_for", "'worker'");
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("r"));
    assert_json(next_call(undoer)->body, "/result", "null");
    world_close(world);
}

TEST(a_run_outlives_the_broker)
{
    const struct call *a = begin(STEP("a"), "");
    world_kill_broker(world);
    world_start_broker(world);
    const struct call *again = next_call(worker);
    ck_assert_str_eq(again->step_id, a->step_id);
    call_complete(again, "");
    expect_end(world, "r", "completed", NULL);
    world_close(world);
}

enum outage { ENGINE_DEAD, ENGINE_FROZEN, BROKER_DEAD, BROKER_FROZEN, OUTAGES };

static void set_outage(enum outage outage, bool on)
{
    if (outage == ENGINE_FROZEN || outage == BROKER_FROZEN)
        kill(outage == ENGINE_FROZEN ? world->server : world->broker, on ? SIGSTOP : SIGCONT);
    else if (outage == ENGINE_DEAD)
        (on ? world_kill_server : restart_engine)(world);
    else
        (on ? world_kill_broker : world_start_broker)(world);
}

static int64_t stored_number(const char *query)
{
    return sql_number(textf("%s/engine.db", world->data), query);
}

/* Here time itself is the condition. The engine's clock is read from its file, and compared with
 * the time that the test knows it was hearing for, so a slow machine changes nothing. */
TEST_ROUNDS(an_outage_neither_spends_a_deadline_nor_resets_it, OUTAGES)
{
    static const char clock_query[] = "SELECT now_clock FROM engine";
    static const char deadline_query[] = "SELECT max(deadline_clock) FROM tasks";
    int64_t began_ns = sc_monotonic_ns();
    call_answer(begin(STEP("a"), ""), "accepted", NULL);
    WAIT_UNTIL(stored_number(clock_query) > 0);
    int64_t deadline_ns = stored_number(deadline_query);

    set_outage((enum outage)_i, true);
    int64_t down_ns = sc_monotonic_ns();
    WAIT_UNTIL(sc_monotonic_ns() - down_ns > 3 * SC_SECOND);
    int64_t stopped_at_ns = stored_number(clock_query), outage_ns = sc_monotonic_ns() - down_ns;
    set_outage((enum outage)_i, false);

    WAIT_UNTIL(stored_number(clock_query) > stopped_at_ns + SC_SECOND);
    int64_t spent_ns = stored_number(clock_query);
    ck_assert_int_le(spent_ns, sc_monotonic_ns() - began_ns - outage_ns + SC_SECOND);
    ck_assert_int_eq(stored_number(deadline_query), deadline_ns);
    world_close(world);
}

TEST(a_database_of_a_newer_format_is_refused_untouched)
{
    world = world_open("engine");
    world_stop_server(world);
    const char *path = textf("%s/engine.db", world->data);
    sql_change(path, "PRAGMA user_version = 99");
    const char *digest = process_run(ARGS("sha256sum", path)).out;

    struct finished refused =
        process_run(ARGS(build_path("tools/engine-server"), "--role", "engine", "--data",
                         world->data, "--nats", world->url));
    ck_assert_int_eq(refused.status, 1);
    assert_contains(refused.err, "has format 99");
    ck_assert_str_eq(process_run(ARGS("sha256sum", path)).out, digest);
    world_close(world);
}
