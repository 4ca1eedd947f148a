#include "tests/engine/scenario.h"

TEST(steps_read_the_request_and_earlier_results_by_name)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.*");
    struct responder *notices = responder_open(world, SC_FINISHED_PREFIX "t");
    define(world,
           STEP_WITH("a", ",'result':'hold'") "," STEP("b") "," STEP_WITH(
               "c", ",'input':{'id':'$/results/hold/id','none':'$?/request/x','cost':'$$5',"
                    "'plain':'$5','deep':[['$/request/n']],'all':'$/results'}"),
           "");
    start(world, "r", "{'n':1}");

    const struct call *a = expect_call(worker, "do.a");
    assert_json(a->body, "", "{'request':{'n':1},'results':{}}");
    call_complete(a, "{\"id\":7}");
    const struct call *b = expect_call(worker, "do.b");
    assert_json(b->body, "/results", "{'hold':{'id':7}}");
    call_complete(b, "");
    const struct call *c = expect_call(worker, "do.c");
    assert_json(c->body, "",
                "{'id':7,'none':null,'cost':'$5','plain':'$5','deep':[[1]],"
                "'all':{'hold':{'id':7},'b':null}}");
    call_complete(c, "\"done\"");

    assert_json(next_call(notices)->body, "",
                "{'instance_id':'r','type':'t','status':'completed','failure_reason':null,"
                "'result':'done'}");
    const char *run = world_run(world, "r");
    assert_json(run, "/result", "'done'");
    ck_assert_str_eq(text_at(run, "/steps/1/step_id"), b->step_id);
}

TEST(of_two_results_with_one_name_the_later_counts)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.*");
    define(world, STEP("a") "," STEP_WITH("b", ",'result':'a'") "," STEP("c"), "");
    start(world, "r", "0");
    call_complete(next_call(worker), "1");
    call_complete(next_call(worker), "2");
    ck_assert_str_eq(json_at(next_call(worker)->body, "/results"), "{\"a\":2}");
}

TEST(payloads_pass_digit_for_digit_through_the_database)
{
    static const char odd[] = "[9007199254740993,0.10,1e999,\"a\\u0000b\",\"\\ud800\"]";
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.*");
    define(
        world,
        STEP_WITH("a", ",'input':'$/request'") "," STEP_WITH("b", ",'input':['$/results/a',1.50]"),
        "");
    start(world, "r", odd);
    const struct call *a = next_call(worker);
    call_complete(a, a->body);
    expect_call(worker, "do.b");

    restart_engine(world);
    ck_assert_str_eq(next_call(worker)->body, textf("[%s,1.50]", odd));
    ck_assert_str_eq(json_at(world_run(world, "r"), "/request"), odd);
}

TEST(a_command_carries_the_headers_of_its_start)
{
    static const char trace[] = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.a");
    define(world, STEP_WITH("a", ",'heartbeat':'1m'"), "");
    world_ask(world, SC_SUBJECT_START,
              json("{'type':'t','instance_id':'é 1','correlation_id':'c'}"),
              ARGS(SC_HEADER_TRACEPARENT, trace));
    for (int delivery = 0; delivery < 2; delivery++) {
        natsMsg *command = next_call(worker)->message;
        ck_assert_str_eq(sc_message_header(command, SC_HEADER_INSTANCE_ID), "é 1");
        ck_assert_str_eq(sc_message_header(command, SC_HEADER_ATTEMPT), "1");
        ck_assert_str_eq(sc_message_header(command, SC_HEADER_HEARTBEAT_MS), "60000");
        ck_assert_str_eq(sc_message_header(command, SC_HEADER_CORRELATION_ID), "c");
        ck_assert_str_eq(sc_message_header(command, SC_HEADER_TRACEPARENT), trace);
        restart_engine(world);
    }
}

TEST(the_same_start_again_makes_no_second_run_and_another_conflicts)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.a");
    define(world, STEP("a"), "");
    assert_json(start(world, "r", "{'x':1,'y':[2]}"), "/duplicate", "false");
    assert_json(start(world, "r", "{ 'y':[ 2 ],'x':1}"), "/duplicate", "true");
    assert_contains(world_refused(world, SC_SUBJECT_START, start_body("r", "{'x':2}"), "conflict"),
                    "another request");
    assert_contains(
        world_refused(world, SC_SUBJECT_START, json("{'type':'u','instance_id':'r'}"), "conflict"),
        "another type");
    settle(world);
    ck_assert_int_eq(calls_waiting(worker), 1);
}

TEST(a_bad_start_is_refused_by_name_and_takes_no_id)
{
    const char *const refusals[][3] = {
        {"{'type':", "invalid", "not JSON"},
        {"{'type':'t'}", "invalid", "instance_id"},
        {"{'type':'t','instance_id':'a\\r\\nX: y'}", "invalid", "instance_id"},
        {"{'type':'t','instance_id':'r','reqest':1}", "invalid", "reqest"},
        {"{'type':'t','instance_id':'r','labels':{'desk':7}}", "invalid", "labels.desk"},
        {"{'type':'t','instance_id':'r','correlation_id':'a\\nb'}", "invalid", "correlation_id"},
        {"{'type':'nope','instance_id':'r'}", "not_found", "nope"},
        {start_body("r", "{'k':'other'}"), "invalid", "$/request/k"},
        {start_body("r", big_string(256 * 1024 + 1)), "too_large", "request"},
    };
    g_autoptr(world_t) world = world_open("engine");
    define(world, "{'select':'$/request/k','cases':{'x':[" STEP("a") "],'none':[]}}", "");
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        assert_contains(
            world_refused(world, SC_SUBJECT_START, json("%s", refusals[i][0]), refusals[i][1]),
            refusals[i][2]);
    start(world, "r", "{'k':'none'}");
    assert_json(expect_end(world, "r", "completed", NULL), "/steps", "[]");
}

TEST(a_refusal_carries_the_service_error_header)
{
    g_autoptr(world_t) world = world_open("engine");
    natsMsg *reply = NULL;
    natsConnection_RequestString(&reply, world->nats, SC_SUBJECT_INSTANCES_GET, about_run("r"),
                                 PATIENCE_NS / SC_MILLISECOND);
    assert_contains(sc_message_header(reply, SC_HEADER_SERVICE_ERROR), "there is no run");
    natsMsg_Destroy(reply);
}

TEST(a_run_keeps_the_version_that_it_started_with)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.*");
    define(world, STEP("a") "," STEP("old"), "");
    start(world, "r", "0");
    next_call(worker);
    const char *same = json("{ 'steps':[" STEP("a") "," STEP("old") "], 'type':'t'}");
    assert_json(world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, same), "/version", "1");
    define(world, STEP("a") "," STEP("new"), "");

    restart_engine(world);
    call_complete(expect_call(worker, "do.a"), "");
    expect_call(worker, "do.old");
    start(world, "later", "0");
    assert_json(world_run(world, "later"), "/version", "2");
    assert_json(world_ok(world, SC_SUBJECT_DEFINITIONS_PUT, same), "/version", "3");
}

TEST(an_owned_type_takes_only_its_owners_start)
{
    g_autoptr(world_t) world = world_open("engine");
    define(world, STEP("a"), ",'owner':'desk'");
    const char *body = start_body("r", "0");
    assert_contains(world_refused(world, SC_SUBJECT_START, body, "invalid"), SC_HEADER_OWNER);
    assert_json(world_ask(world, SC_SUBJECT_START, body, ARGS(SC_HEADER_OWNER, "other")), "/code",
                "'invalid'");
    assert_json(world_ask(world, SC_SUBJECT_START, body, ARGS(SC_HEADER_OWNER, "desk")),
                "/duplicate", "false");
}

TEST(a_fresh_database_never_uses_a_step_id_again)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *worker = responder_open(world, "do.a");
    const struct call *calls[2];
    for (int i = 0; i < 2; i++) {
        world->data = scratch_folder();
        restart_engine(world);
        define(world, STEP("a"), "");
        start(world, "r", "0");
        calls[i] = next_call(worker);
    }
    ck_assert_str_ne(calls[0]->step_id, calls[1]->step_id);
    world_refused(world, SC_SUBJECT_STEP_COMPLETED, event_for(calls[0], "completed", ""),
                  "not_found");
}

TEST(only_its_owner_can_take_the_owner_off_a_type)
{
    g_autoptr(world_t) world = world_open("engine");
    define(world, STEP("a"), ",'owner':'me'");
    define(world, STEP("b"), ",'owner':'me'");
    const char *unowned = json("{'type':'t','steps':[" STEP("a") "]}");
    world_refused(world, SC_SUBJECT_DEFINITIONS_PUT, unowned, "conflict");
    assert_json(world_ask(world, SC_SUBJECT_DEFINITIONS_PUT, unowned, ARGS(SC_HEADER_OWNER, "me")),
                "/version", "3");
}

static void claim(struct world *world, const char *since, const char *reply)
{
    const char *text = json("{'success':true,'id':'0','host':'gone','pid':1,"
                            "'serving_since':%s}",
                            since);
    ck_assert_int_eq(
        natsConnection_PublishRequestString(world->nats, SC_SUBJECT_PRESENCE, reply, text),
        NATS_OK);
}

TEST(a_better_claim_gets_no_answer_and_stops_nothing_if_its_engine_is_gone)
{
    g_autoptr(world_t) world = world_open("engine");
    struct responder *rivals = responder_open(world, "rival.*");
    claim(world, "'2000-01-01T00:00:00Z'", "rival.better");
    claim(world, "null", "rival.worse");
    expect_call(rivals, "rival.worse");
    define(world, STEP("a"), "");
    world_stop_server(world);
    ck_assert_ptr_null(strstr(world_server_log(world), "already running"));
}
