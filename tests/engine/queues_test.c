/* What holds work back: a type's concurrency, a subject's rate, a pause; and who goes first. */
#include "tests/engine/scenario.h"

#define ECHO_WITH(more) UNDONE_WITH("a", ",'input':'$/request'" more)
#define ONE_AT_ONCE ",'concurrency':{'limit':1}"

static struct world *world;
static struct responder *worker;

static void begin(const char *steps, const char *more)
{
    world = world_open("engine");
    worker = responder_open(world, "*.*");
    define(world, steps, more);
}

/* The run's id and its request are both that number. */
static void start_numbered(int number, int priority)
{
    world_ok(world, SC_SUBJECT_START,
             json("{'type':'t','instance_id':'%d','request':%d,'priority':%d}", number, number,
                  priority));
}

static const struct call *expect_only(const char *body)
{
    const struct call *call = next_call(worker);
    ck_assert_str_eq(call->body, body);
    settle(world);
    ck_assert_int_eq(calls_waiting(worker), 0);
    return call;
}

static const char *waiting_for(const char *id)
{
    return text_at(world_ok(world, SC_SUBJECT_INSTANCES_WHY, about_run(id)), "/waiting_for");
}

static void set_paused(const char *subject)
{
    world_ok(world, subject, json("{'type':'t'}"));
}

TEST(queued_runs_go_by_priority_and_then_by_age_across_a_kill)
{
    begin(ECHO_WITH(""), ONE_AT_ONCE);
    const int priorities[] = {0, -1, 0, 5, 0};
    for (int i = 0; i < 5; i++)
        start_numbered(i, priorities[i]);
    expect_only("0");
    assert_json(world_run(world, "3"), "/status", "'queued'");
    restart_engine(world);
    assert_json(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/queued_runs", "4");
    for (const char *const *id = ARGS("0", "3", "2", "4", "1"); *id; id++)
        call_complete(expect_only(*id), "");
    world_close(world);
}

TEST(each_key_has_its_own_places_however_it_is_spelt)
{
    begin(ECHO_WITH(""), ",'concurrency':{'limit':1,'key':'$/request'}");
    start(world, "a1", "'a'");
    start(world, "a2", "'\\u0061'");
    start(world, "b1", "'b'");
    next_call(worker);
    expect_only("\"b\"");
    ck_assert_str_eq(waiting_for("a2"), "concurrency");
    world_close(world);
}

TEST(a_start_without_the_key_is_refused)
{
    begin(ECHO_WITH(""), ",'concurrency':{'limit':1,'key':'$/request/account'}");
    assert_contains(world_refused(world, SC_SUBJECT_START, start_body("r", "{}"), "invalid"),
                    "$/request/account");
    world_close(world);
}

TEST(a_run_holds_its_place_while_it_undoes)
{
    begin(ECHO_WITH(""), ONE_AT_ONCE);
    start_numbered(1, 0);
    start_numbered(2, 0);
    expect_only("1");
    world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("1"));
    const struct call *undo = expect_call(worker, "undo.a");
    assert_json(world_run(world, "2"), "/status", "'queued'");
    call_complete(undo, "");
    expect_only("2");
    world_close(world);
}

TEST(a_cancelled_queued_run_never_starts_and_a_retried_one_queues_again)
{
    begin(ECHO_WITH(""), ONE_AT_ONCE STOP);
    for (int i = 1; i <= 3; i++)
        start_numbered(i, 0);
    assert_json(world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("2")), "/status",
                "'cancelled'");
    call_answer(expect_only("1"), "failed", "no");
    const struct call *third = expect_only("3");
    assert_json(world_ok(world, SC_SUBJECT_INSTANCES_RETRY, about_run("1")), "/status", "'queued'");
    call_complete(third, "");
    ck_assert_int_eq(expect_only("1")->attempt, 2);
    world_close(world);
}

TEST(the_runs_deadline_begins_when_it_leaves_the_queue)
{
    begin(ECHO_WITH(""), ONE_AT_ONCE ",'deadline':'100ms'" STOP);
    start_numbered(1, 0);
    start_numbered(2, 0);
    const char *run = expect_end(world, "2", "failed", "deadline_exceeded");
    int64_t began_ns, ended_ns;
    ck_assert(sc_instant_parse(text_at(run, "/steps/0/started_at"), &began_ns));
    ck_assert(sc_instant_parse(text_at(run, "/ended_at"), &ended_ns));
    ck_assert_int_ge(ended_ns - began_ns, 90 * SC_MILLISECOND);
    world_close(world);
}

TEST(commands_behind_a_window_go_by_priority)
{
    world = world_open_broker(NULL);
    world_start_server(world, ARGS("--role", "engine", "--window", "1"));
    worker = responder_open(world, "*.*");
    define(world, ECHO_WITH(""), "");
    for (int i = 0; i < 3; i++)
        start_numbered(i, i);
    ck_assert_str_eq(waiting_for("2"), "window");
    for (const char *const *id = ARGS("0", "2", "1"); *id; id++)
        call_complete(expect_only(*id), "");
    world_close(world);
}

static void set_rate(const char *rate)
{
    world_ok(world, SC_SUBJECT_DISPATCH_RATE, json("{'subject':'do.a','rate':%s}", rate));
}

TEST(a_rate_holds_commands_across_a_kill_until_it_is_lifted)
{
    begin(ECHO_WITH(""), "");
    set_rate("'1/h'");
    start_numbered(1, 0);
    call_complete(expect_only("1"), "");
    start_numbered(2, 0);
    restart_engine(world);
    settle(world);
    ck_assert_str_eq(waiting_for("2"), "rate");
    assert_json(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/rates", "{'do.a':'1/h'}");
    ck_assert_int_eq(calls_waiting(worker), 0);
    set_rate("null");
    expect_only("2");
    world_close(world);
}

TEST(a_rate_spaces_its_sends)
{
    begin(STEP_WITH("a", ",'for_each':'$/request'"), "");
    set_rate("'20/s'");
    int64_t began_ns = sc_monotonic_ns();
    start(world, "r", "[1,2,3,4,5]");
    for (int i = 0; i < 5; i++)
        next_call(worker);
    ck_assert_int_ge(sc_monotonic_ns() - began_ns, 195 * SC_MILLISECOND);
    world_close(world);
}

/* Returns once the engine's clock has gone on by that much. */
static void let_the_clock_run(const char *duration)
{
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'timer','steps':[{'name':'w','wait':'x','deadline':'%s'}]}", duration));
    world_ok(world, SC_SUBJECT_START, json("{'type':'timer','instance_id':'timer'}"));
    world_ended_run(world, "timer");
}

TEST(a_pause_outlasts_a_kill_sends_nothing_and_spends_no_deadline)
{
    begin(ECHO_WITH(",'deadline':'2s'") "," STEP("b"), ",'deadline':'2s'");
    start_numbered(1, 0);
    const struct call *a = next_call(worker);
    set_paused(SC_SUBJECT_DISPATCH_PAUSE);
    start_numbered(2, 0);
    restart_engine(world);
    let_the_clock_run("2500ms");
    call_complete(a, "");
    await_run(world, "1", "/steps/0/status", "'completed'");
    ck_assert_str_eq(waiting_for("1"), "resume");
    assert_json(world_run(world, "2"), "/paused", "true");
    ck_assert_int_eq(calls_waiting(worker), 0);

    set_paused(SC_SUBJECT_DISPATCH_RESUME);
    for (int i = 0; i < 3; i++)
        call_complete(next_call(worker), "");
    expect_end(world, "1", "completed", NULL);
    expect_end(world, "2", "completed", NULL);
    world_close(world);
}

TEST(a_command_that_a_pause_kept_back_is_not_undone_even_after_a_kill)
{
    begin(ECHO_WITH(""), "");
    set_paused(SC_SUBJECT_DISPATCH_PAUSE);
    start_numbered(1, 0);
    restart_engine(world);
    assert_json(world_ok(world, SC_SUBJECT_INSTANCES_CANCEL, about_run("1")), "/status",
                "'cancelled'");
    world_close(world);
}

TEST(a_pause_of_all_holds_a_new_type_which_can_be_resumed_alone)
{
    world = world_open("engine");
    worker = responder_open(world, "*.*");
    world_ok(world, SC_SUBJECT_DISPATCH_PAUSE, json("{'all':true}"));
    define(world, ECHO_WITH(""), "");
    start_numbered(1, 0);
    ck_assert_str_eq(waiting_for("1"), "resume");
    set_paused(SC_SUBJECT_DISPATCH_RESUME);
    expect_only("1");
    world_close(world);
}

TEST(a_control_that_names_nothing_sensible_is_refused)
{
    world = world_open("engine");
    world_refused(world, SC_SUBJECT_DISPATCH_PAUSE, "{}", "invalid");
    world_refused(world, SC_SUBJECT_DISPATCH_PAUSE, json("{'type':'nope'}"), "not_found");
    world_refused(world, SC_SUBJECT_DISPATCH_RATE, json("{'subject':'a','rate':'0/s'}"), "invalid");
    world_refused(world, SC_SUBJECT_DISPATCH_RATE, json("{'subject':'a.>','rate':'1/s'}"),
                  "invalid");
    world_close(world);
}

TEST(parked_runs_keep_their_order_their_timers_and_their_places_across_a_kill)
{
    const char *const *options = ARGS("--role", "engine", "--window", "1", "--run-memory-mib", "0");
    world = world_open_broker(NULL);
    world_start_server(world, options);
    worker = responder_open(world, "*.*");
    define(world,
           ECHO_WITH("") ",{'name':'s','sleep':'1ms'},{'name':'w','wait':'go','deadline':'1ms'}",
           STOP);
    const int priorities[] = {0, -1, 0, 5, 0};
    for (int i = 0; i < 5; i++)
        start_numbered(i, priorities[i]);
    expect_only("0");
    world_kill_server(world);
    world_start_server(world, options);
    const char *status = world_ok(world, SC_SUBJECT_STATUS, "{}");
    assert_json(status, "/open_runs", "5");
    start_numbered(5, 0);
    const struct call *first = expect_only("0");
    assert_json(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/subjects/0/waiting", "5");
    assert_contains(text_at(world_ok(world, SC_SUBJECT_INSTANCES_WHY, about_run("4")), "/why"),
                    "2 will be sent before it");
    call_complete(first, "");
    for (const char *const *id = ARGS("3", "2", "4", "5", "1"); *id; id++)
        call_complete(expect_only(*id), "");
    expect_end(world, "1", "failed", "deadline_exceeded");
    world_close(world);
}
