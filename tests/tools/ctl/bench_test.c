/* The verb `bench`: what it checks, sends, tells and leaves. */
#include <signal.h>

#include "proto/subjects.h"
#include "tests/tools/ctl/ctl.h"

static struct finished bench(struct world *world, const char *const *options)
{
    return world_ctl(world, args_join(ARGS("bench", "--rounds", "1"), options));
}

static const char *figures_of(struct world *world, const char *const *options)
{
    struct finished finished = bench(world, args_join(ARGS("--json"), options));
    assert_ended(finished, 0, "The server keeps the workflow stepchain-bench-");
    return finished.out;
}

static double number_at(const char *text, const char *pointer)
{
    ck_assert_msg(json_at(text, pointer), "no %s in %s", pointer, text);
    return g_ascii_strtod(json_at(text, pointer), NULL);
}

static const char *runs_of(struct world *world, const char *status)
{
    return world_ok(world, SC_SUBJECT_INSTANCES_LIST, json("{'status':'%s'}", status));
}

TEST(the_figures_are_the_medians_of_the_rounds_and_count_what_the_server_has)
{
    g_autoptr(world_t) world = world_open("engine");
    const char *figures = figures_of(world, ARGS("--runs", "20", "--rounds", "3"));
    assert_json(figures, "/runs", "63");
    ck_assert_int_eq(count_at(runs_of(world, "completed"), "/instances"), 63);

    int below = 0, above = 0;
    for (int i = 0; i < 3; i++) {
        const char *round = json_at(figures, textf("/rounds/%d", i));
        double rate = number_at(round, "/engine/runs_per_second");
        below += rate < number_at(figures, "/engine/runs_per_second");
        above += rate > number_at(figures, "/engine/runs_per_second");
        ck_assert_double_eq_tol(number_at(round, "/share_of_limit"),
                                rate / number_at(round, "/limit/runs_per_second"), 1e-9);
    }
    ck_assert(below == 1 && above == 1);
    ck_assert_double_le(number_at(figures, "/engine/loaded/p50_ns"),
                        number_at(figures, "/engine/loaded/p99_ns"));
    ck_assert_double_gt(number_at(figures, "/engine/server_cpu_ns/per_step"), 0);
    ck_assert_double_gt(number_at(figures, "/memory_peak_bytes"), 1e6);
}

TEST(disk_is_what_the_payloads_take)
{
    g_autoptr(world_t) world = world_open("engine");
    const char *figures = figures_of(
        world, ARGS("--runs", "4", "--steps", "3", "--bytes", "262144", "--engine-only"));
    ck_assert_double_eq_tol(number_at(figures, "/engine/disk_bytes/per_run"), 4 * 262144, 40000);
    ck_assert_ptr_null(json_at(figures, "/limit"));
}

TEST(people_get_a_table_with_the_limit_beside_the_engine)
{
    g_autoptr(world_t) world = world_open("engine");
    struct finished finished = bench(world, ARGS("--items", "150", "--time", "1ms"));
    assert_ended(finished, 0, "runs of 150 items");
    assert_contains(squeezed(finished.out), "ENGINE NO STORAGE");
    assert_contains(finished.out, "server's CPU for each item");
    assert_contains(finished.out, "% of the rate with no storage");
}

/* Of its body and headers, less the step's id, which has numbers in it. */
static size_t bytes_of(const struct call *call)
{
    return sc_received_bytes(call->message) - strlen(call->subject) -
           sc_span_of(natsMsg_GetReply(call->message)).length - sc_span_of(call->step_id).length;
}

static bool is_of_a_run(const struct call *call)
{
    return call->step_id || sc_message_header(call->message, SC_HEADER_WORKER);
}

TEST(the_limit_sends_the_messages_of_a_real_run)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    world_start_server(world, ARGS("--role", "engine"));
    struct responder *tap = responder_open(world, ">");
    figures_of(world, ARGS("--runs", "1", "--steps", "3", "--labels"));
    assert_contains(world_ok(world, SC_SUBJECT_STATS_LABELS, "{}"), "bench-customer");

    /* Two real runs, loaded and alone, and then two with no storage. */
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    const char *answer_subject = NULL;
    size_t messages = 0, bytes = 0;
    for (int left = calls_waiting(tap); left > 0; left--) {
        const struct call *call = next_call(tap);
        bool starts = g_str_has_suffix(call->subject, ".start");
        bool ends = strstr(call->subject, ".finished.") != NULL;
        if (starts) {
            messages = bytes = 0;
            answer_subject = natsMsg_GetReply(call->message);
        }
        if (starts || ends || is_of_a_run(call) || g_strcmp0(call->subject, answer_subject) == 0) {
            messages++;
            bytes += bytes_of(call);
        }
        if (ends)
            g_ptr_array_add(runs, (void *)textf("%zu messages, %zu bytes", messages, bytes));
    }
    ck_assert_uint_eq(runs->len, 4);
    assert_contains(runs->pdata[1], "9 messages");
    ck_assert_str_eq(runs->pdata[1], runs->pdata[3]);
}

static void answer_wrongly(natsConnection *nats, natsSubscription *from G_GNUC_UNUSED,
                           natsMsg *command, void *context G_GNUC_UNUSED)
{
    natsConnection_PublishString(nats, natsMsg_GetReply(command), natsMsg_GetData(command));
    sc_message_free(command);
}

TEST(a_step_that_was_not_done_fails_the_benchmark)
{
    g_autoptr(world_t) world = world_open("engine");
    natsSubscription *shirker;
    natsConnection_QueueSubscribe(&shirker, world->nats, "stepchain.bench.step", "workers",
                                  answer_wrongly, NULL);
    natsConnection_Flush(world->nats);
    struct finished finished = bench(world, ARGS("--runs", "20"));
    assert_ended(finished, 1, "has a wrong result");
    ck_assert_str_eq(finished.out, "");
    natsSubscription_Destroy(shirker);
}

TEST(a_server_that_has_other_runs_is_loaded_only_when_told_to)
{
    g_autoptr(world_t) world = world_open("engine");
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'order','steps':[{'name':'a','wait':'go'}]}"));
    figures_of(world, ARGS("--runs", "1"));
    world_ok(world, SC_SUBJECT_START, json("{'type':'order','instance_id':'r'}"));
    assert_ended(bench(world, ARGS("--runs", "1")), 1, "this server has runs of order");
    ck_assert_int_eq(count_at(runs_of(world, "completed"), "/instances"), 2);
    figures_of(world, ARGS("--runs", "1", "--yes"));
    assert_json(world_run(world, "r"), "/status", "'in_progress'");
}

TEST(an_interrupt_leaves_no_run_open)
{
    g_autoptr(world_t) world = world_open("engine");
    struct background running =
        ctl_start(world, ARGS("bench", "--time", "1h", "--in-flight", "20"));
    WAIT_UNTIL(count_at(runs_of(world, "completed"), "/instances") > 0);
    kill(running.process, SIGTERM);
    assert_ended(background_wait(running), 128 + SIGTERM, "The server keeps");
    assert_json(world_ok(world, SC_SUBJECT_STATUS, "{}"), "/open_runs", "0");
}

TEST(a_load_that_cannot_end_well_starts_nothing)
{
    g_autoptr(world_t) world = world_open("engine");
    assert_ended(
        bench(world, ARGS("--in-flight", "100000", "--steps", "2000", "--bytes", "262144")), 1,
        "over a quarter");
    assert_ended(bench(world, ARGS("--items", "5", "--steps", "2")), 2, "neither --steps nor");
    assert_ended(bench(world, ARGS("--bytes", "10")), 2, "from 64 to 262144");
    ctl_ok(world, ARGS("pause", "--all", "--json"));
    assert_ended(bench(world, NULL), 1, "dispatch is paused");
    assert_json(world_ok(world, SC_SUBJECT_INSTANCES_LIST, "{}"), "/instances", "[]");
}
