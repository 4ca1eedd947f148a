/* The catch on three brokers. Elections take seconds, so tools/check leaves this out. */
#include <signal.h>

#include "tests/engine/scenario.h"

enum { NODES = 3 };

#define STREAM "STEPCHAIN_CATCH"

/* Each node is a world, with a client of its own. The engine runs in the first. */
static struct world *nodes[NODES];

static const char *route_of(const struct world *node)
{
    return textf("%.*s:%d", (int)(strrchr(node->url, ':') - node->url), node->url,
                 node->port + 1000);
}

static void open_cluster(void)
{
    for (int i = 0; i < NODES; i++) {
        nodes[i] = world_open_broker(ARGS("-n", "alone"));
        world_kill_broker(nodes[i]);
    }
    const char *routes =
        textf("%s,%s,%s", route_of(nodes[0]), route_of(nodes[1]), route_of(nodes[2]));
    for (int i = 0; i < NODES; i++) {
        nodes[i]->broker_options = args_join(
            ARGS("-js", "-sd", nodes[i]->folder, "-n", textf("%d", i), "--cluster_name", "test",
                 "--cluster", route_of(nodes[i]), "--routes", routes, "--no_advertise"),
            NULL);
        world_start_broker(nodes[i]);
    }
}

static void close_cluster(void)
{
    for (int i = 0; i < NODES; i++)
        world_close(nodes[i]);
}

static bool stream_has(const char *pointer, const char *expected)
{
    const char *info = world_try(nodes[0], "$JS.API.STREAM.INFO." STREAM, "");
    return info && json_is(info, pointer, expected);
}

static void await_three_replicas(void)
{
    WAIT_UNTIL(stream_has("/config/num_replicas", "3"));
    WAIT_UNTIL(stream_has("/cluster/replicas/0/current", "true") &&
               stream_has("/cluster/replicas/1/current", "true"));
    WAIT_UNTIL(json_is(world_ok(nodes[0], SC_SUBJECT_STATUS, "{}"), "/catch", "'on'"));
}

static bool has_run(const char *id)
{
    return json_is(world_ask(nodes[0], SC_SUBJECT_INSTANCES_GET, about_run(id), NULL), "/success",
                   "true");
}

static bool jetstream_accepts(const char *subject, const char *body)
{
    const char *answer = world_try(nodes[0], subject, body);
    return answer && !json_at(answer, "/error");
}

TEST(a_start_that_is_caught_outlasts_the_engine_and_a_node)
{
    open_cluster();
    restart_engine(nodes[0]);
    define(nodes[0], STEP("a"), "");
    await_three_replicas();
    world_kill_server(nodes[0]);
    world_publish(nodes[1], SC_SUBJECT_START, start_body("r", "1"));
    WAIT_UNTIL(stream_has("/state/messages", "1"));

    world_kill_broker(nodes[1]);
    nodes[0]->url = textf("%s, %s", nodes[1]->url, nodes[2]->url);
    restart_engine(nodes[0]);
    WAIT_UNTIL(has_run("r"));
    ck_assert_ptr_null(strstr(world_server_log(nodes[0]), "will be lost"));
    close_cluster();
}

TEST(a_stream_with_one_replica_gets_three_and_keeps_its_settings)
{
    open_cluster();
    WAIT_UNTIL(jetstream_accepts(
        "$JS.API.STREAM.CREATE." STREAM,
        json("{'name':'" STREAM "','no_ack':true,'max_bytes':12345678,'subjects':['%s','%s']}",
             SC_SUBJECT_START, SC_SUBJECT_STEP_COMPLETED)));
    restart_engine(nodes[0]);
    await_three_replicas();
    ck_assert(stream_has("/config/max_bytes", "12345678"));
    close_cluster();
}

TEST(a_stream_that_is_made_while_a_node_is_down_is_replicated_when_that_returns)
{
    open_cluster();
    world_kill_broker(nodes[2]);
    WAIT_UNTIL(jetstream_accepts("$JS.API.INFO", ""));
    restart_engine(nodes[0]);
    WAIT_UNTIL(stream_has("/config/no_ack", "true"));
    world_start_broker(nodes[2]);
    await_three_replicas();
    close_cluster();
}

TEST(each_start_through_any_node_is_judged_once)
{
    enum { STARTS = 300 };
    open_cluster();
    restart_engine(nodes[0]);
    define(nodes[0], STEP("a"), "");
    await_three_replicas();
    for (int i = 0; i < STARTS; i++)
        assert_json(start(nodes[i % NODES], textf("r%d", i), "1"), "/duplicate", "false");
    for (int i = 0; i < NODES; i++)
        world_refused(nodes[i], SC_SUBJECT_START, "{}", "invalid");
    WAIT_UNTIL(stream_has("/state/messages", "1"));
    ck_assert_int_eq(count_at(world_ok(nodes[0], SC_SUBJECT_REFUSED_LIST, "{}"), "/refused"),
                     NODES);
    close_cluster();
}

TEST(no_deadline_is_spent_while_the_engines_node_is_cut_off)
{
    open_cluster();
    restart_engine(nodes[0]);
    await_three_replicas();
    struct responder *worker = responder_open(nodes[1], "do.a");
    define(nodes[0], STEP_WITH("a", ",'deadline':'7s'"), "");
    start(nodes[0], "r", "1");
    const struct call *a = next_call(worker);

    /* A sleep runs on the wall clock, and so measures the outage. */
    world_ok(nodes[0], SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'outage','steps':[{'name':'a','sleep':'8s'}]}"));
    kill(nodes[1]->broker, SIGSTOP);
    kill(nodes[2]->broker, SIGSTOP);
    world_ok(nodes[0], SC_SUBJECT_START, json("{'type':'outage','instance_id':'o'}"));
    expect_end(nodes[0], "o", "completed", NULL);
    kill(nodes[1]->broker, SIGCONT);
    kill(nodes[2]->broker, SIGCONT);
    call_complete(a, "");
    expect_end(nodes[0], "r", "completed", NULL);
    close_cluster();
}
