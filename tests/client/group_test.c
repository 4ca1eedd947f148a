/* Many runs from one thread. */
#include "proto/bounds.h"
#include "proto/subjects.h"
#include "tests/client/puppet.h"

enum { WINDOW = 1024 };

typedef struct sc_group group_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(group_t, sc_group_close)

static void echo_or_fail(struct sc_step *step, void *context G_GNUC_UNUSED)
{
    if (strcmp(sc_step_input(step), "false") == 0)
        sc_step_fail(step, "as asked");
    else
        sc_step_complete(step, sc_step_input(step));
}

static struct sc_client *client_serving(struct world *world)
{
    world_ok(world, SC_SUBJECT_DEFINITIONS_PUT,
             json("{'type':'t','steps':[{'name':'a','subject':'do.a','input':'$/request'}]}"));
    struct sc_client *client = client_open(world);
    assert_ok(sc_serve(client, "do.a", echo_or_fail, NULL, NULL, NULL));
    return client;
}

static struct sc_group *group_open(struct sc_client *client)
{
    struct sc_group *group;
    assert_ok(sc_group_open(client, &group));
    return group;
}

static enum sc_status try_start(struct sc_group *group, const char *id, const char *request,
                                int64_t timeout_ms)
{
    struct sc_start start = {.type = "t", .instance_id = id, .request = request};
    return sc_group_start(group, &start, (void *)request, timeout_ms);
}

static void start(struct sc_group *group, const char *id, const char *request)
{
    assert_ok(try_start(group, id, request, PATIENCE_MS));
}

/* The result, which must be the request that came with the run. */
static const char *next_result(struct sc_group *group)
{
    void *request;
    g_autoptr(run_t) run = NULL;
    assert_ok(sc_group_next(group, PATIENCE_MS, &request, &run));
    ck_assert_str_eq(sc_run_result(run), request);
    return request;
}

static void *next_result_of(void *group)
{
    return (void *)next_result(group);
}

static void assert_nothing_ends(struct sc_group *group, const char *cause)
{
    struct sc_run *run;
    ck_assert_int_eq(sc_group_next(group, 0, NULL, &run), SC_TIMED_OUT);
    assert_contains(sc_last_error(), cause);
}

TEST(each_of_many_runs_comes_out_once_with_its_own_result)
{
    enum { RUNS = WINDOW + 200 };
    g_autoptr(world_t) world = world_open("engine");
    g_autoptr(client_t) client = client_serving(world);
    g_autoptr(group_t) group = group_open(client);
    for (int i = 0; i < RUNS; i++)
        start(group, textf("r%d", i), textf("%d", i));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < RUNS; i++)
        ck_assert(g_hash_table_add(seen, (void *)next_result(group)));
    assert_nothing_ends(group, "no run to wait for");
}

TEST(a_run_that_ended_long_ago_comes_out_too)
{
    g_autoptr(world_t) world = world_open("engine");
    g_autoptr(client_t) client = client_serving(world);
    g_autoptr(group_t) group = group_open(client);
    start(group, "r", "1");
    next_result(group);
    start(group, "r", "1");
    assert_ok(sc_group_add(group, "r", (void *)"1"));
    next_result(group);
    next_result(group);
}

TEST(a_refusal_and_a_failure_each_come_out_with_their_cause)
{
    g_autoptr(world_t) world = world_open("engine");
    g_autoptr(client_t) client = client_serving(world);
    g_autoptr(group_t) group = group_open(client);
    void *request;
    g_autoptr(run_t) failed = NULL;
    start(group, "r", "false");
    assert_ok(sc_group_next(group, PATIENCE_MS, NULL, &failed));
    ck_assert_str_eq(sc_run_error(failed), "as asked");

    struct sc_run *none;
    start(group, "r", "2");
    ck_assert_int_eq(sc_group_next(group, PATIENCE_MS, &request, &none), SC_CONFLICT);
    ck_assert_str_eq(request, "2");
    ck_assert_ptr_null(none);
    assert_ok(sc_group_add(group, "unknown", NULL));
    ck_assert_int_eq(sc_group_next(group, PATIENCE_MS, NULL, &none), SC_NOT_FOUND);
    assert_contains(sc_last_error(), "unknown");
    ck_assert_int_eq(try_start(group, "s", "{", 0), SC_INVALID);
    assert_nothing_ends(group, "no run to wait for");
}

TEST(starts_outlast_an_engine_that_is_down)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    world_start_server(world, ARGS("--role", "engine"));
    g_autoptr(client_t) client = client_serving(world);
    g_autoptr(group_t) group = group_open(client);
    world_kill_server(world);
    start(group, "r", "1");
    start(group, "s", "2");
    world_start_server(world, ARGS("--role", "engine"));
    ck_assert_ptr_ne(next_result(group), next_result(group));
}

/* ---- With the test in the engine's place ---- */

TEST(a_lost_start_is_repeated_with_its_headers)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    struct responder *engine = responder_open(world, SC_SUBJECT_START);
    g_autoptr(client_t) client = client_open(world);
    g_autoptr(group_t) group = group_open(client);
    char owner[] = "me";
    struct sc_start owned = {.type = "t", .instance_id = "r", .owner = owner};
    assert_ok(sc_group_start(group, &owned, (void *)"7", 0));
    owner[0] = 'w';
    GThread *waiter = g_thread_new("waiter", next_result_of, group);
    const struct call *lost = next_call(engine), *again = next_call(engine);
    ck_assert_str_eq(again->body, lost->body);
    ck_assert_str_eq(sc_message_header(again->message, SC_HEADER_OWNER), "me");
    call_complete(again, json("{'success':true}"));
    world_publish(world, SC_FINISHED_PREFIX "t",
                  json("{'instance_id':'r','status':'completed','result':7}"));
    g_thread_join(waiter);
}

TEST(a_notice_counts_only_if_the_start_is_taken)
{
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    struct responder *engine = responder_open(world, SC_SUBJECT_START);
    g_autoptr(client_t) client = client_open(world);
    g_autoptr(group_t) group = group_open(client);
    start(group, "r", "1");
    const struct call *call = next_call(engine);
    world_publish(world, SC_FINISHED_PREFIX "t",
                  json("{'instance_id':'r','status':'completed','result':7}"));
    call_complete(call, json("{'success':false,'code':'conflict','message':'taken'}"));
    struct sc_run *run;
    ck_assert_int_eq(sc_group_next(group, PATIENCE_MS, NULL, &run), SC_CONFLICT);
}

TEST_ROUNDS(a_start_waits_while_too_much_is_unanswered, 2)
{
    int fitting = _i == 0 ? WINDOW : 16 * 1024 * 1024 / SC_PAYLOAD_BYTES_MAX;
    const char *request = keep(g_strnfill(_i == 0 ? 1 : SC_PAYLOAD_BYTES_MAX, '1'));
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    responder_open(world, SC_SUBJECT_START);
    g_autoptr(client_t) client = client_open(world);
    g_autoptr(group_t) group = group_open(client);
    for (int i = 0; i < fitting; i++)
        assert_ok(try_start(group, textf("r%d", i), request, 0));
    ck_assert_int_eq(try_start(group, "more", request, 0), SC_TIMED_OUT);
}
